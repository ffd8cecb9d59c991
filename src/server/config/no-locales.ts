/** Takes the place of Zod's translations in the Worker's bundle. English is built in. */
export {};
