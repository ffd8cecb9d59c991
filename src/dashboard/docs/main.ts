import SwaggerUI from 'swagger-ui-dist/swagger-ui-es-bundle.js';

const dark = matchMedia('(prefers-color-scheme: dark)');
const follow = () => document.documentElement.classList.toggle('dark-mode', dark.matches);
dark.addEventListener('change', follow);
follow();

SwaggerUI({
  url: '/openapi.json',
  dom_id: '#reference',
  // The validator would send the document's address to swagger.io.
  validatorUrl: null,
  // Swagger UI leaves its title outside every landmark, and skips heading levels.
  onComplete() {
    const title = document.querySelector('.information-container');
    title?.setAttribute('role', 'region');
    title?.setAttribute('aria-label', 'About this API');
    document.querySelector('.models h4')?.setAttribute('aria-level', '2');
  },
});
