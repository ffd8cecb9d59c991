/** The API's URL. It is the folder of the page, which has a prefix where the app is mounted. */
export const API_ROOT = new URL('.', location.href).href;
