import { standalone } from './server/app';
import { queue, scheduled } from './server/background';

export default { fetch: standalone.fetch, queue, scheduled };
