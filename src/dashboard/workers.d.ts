// Importing a route's types checks its code too, and here `Blob` would be the DOM's stricter one.
export {};

declare module '../api/body' {
  const Blob: new (parts: Uint8Array[]) => Blob;
}
