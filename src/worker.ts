import { standalone } from './server/app';
import { queue, scheduled } from './server/background';
import { warmUp } from './server/warm-up';

warmUp();

export default { fetch: standalone.fetch, queue, scheduled };
