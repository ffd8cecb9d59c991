declare module 'swagger-ui-dist/swagger-ui-es-bundle.js' {
  export interface OutgoingRequest {
    url: string;
    headers: { Authorization?: string };
    body?: string;
  }

  export default function SwaggerUI(options: {
    url: string;
    dom_id: string;
    validatorUrl: null;
    requestInterceptor: (request: OutgoingRequest) => Promise<OutgoingRequest>;
    onComplete: () => void;
  }): { preauthorizeApiKey(scheme: string, key: string): void };
}
