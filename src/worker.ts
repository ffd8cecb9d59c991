import { standalone } from './api/app';
import { queue, scheduled } from './background';

export default { fetch: standalone.fetch, queue, scheduled };
