import SwaggerUI from 'swagger-ui-dist/swagger-ui-es-bundle.js';

const dark = matchMedia('(prefers-color-scheme: dark)');
const follow = () => document.documentElement.classList.toggle('dark-mode', dark.matches);
dark.addEventListener('change', follow);
follow();

// The validator would send the document's address to swagger.io.
SwaggerUI({ url: '/openapi.json', dom_id: '#reference', validatorUrl: null });
