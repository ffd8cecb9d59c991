import SwaggerUI from 'swagger-ui-dist/swagger-ui-es-bundle.js';
import { API_ROOT } from '../root';
import { readItem } from '../tab-storage';
import { withLiveValues } from './live-values';

const dark = matchMedia('(prefers-color-scheme: dark)');
const follow = () => document.documentElement.classList.toggle('dark-mode', dark.matches);
dark.addEventListener('change', follow);
follow();

const key = readItem('key');
document.getElementById('sign-in')!.hidden = key !== null;

const reference = SwaggerUI({
  url: `${API_ROOT}openapi.json`,
  dom_id: '#reference',
  // The validator would send the document's address to swagger.io.
  validatorUrl: null,
  requestInterceptor: withLiveValues,
  onComplete() {
    if (key) for (const scheme of ['client', 'admin']) reference.preauthorizeApiKey(scheme, key);
    // Swagger UI leaves its title outside every landmark, and skips heading levels.
    const title = document.querySelector('.information-container');
    title?.setAttribute('role', 'region');
    title?.setAttribute('aria-label', 'About this API');
    document.querySelector('.models h4')?.setAttribute('aria-level', '2');
  },
});

// The back/forward cache would bring the key and the replies back after signing out.
addEventListener('pagehide', () => {
  document.getElementById('reference')!.remove();
});
addEventListener('pageshow', ({ persisted }) => {
  if (persisted) location.reload();
});
