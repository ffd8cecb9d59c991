import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { STATUS, StepvoteError } from '../errors';
import { reportFault } from '../report';
import { discardBody } from './body';
import type { Context } from './route';

/** The one error shape. Only a `StepvoteError` has a message that is fit to show. */
export async function errorReply(thrown: Error, c: Context): Promise<Response> {
  await discardBody(c);
  const { id } = c.var.visit;
  if (!(thrown instanceof StepvoteError)) reportFault('internal_error', id, thrown);
  const { code, message, path } =
    thrown instanceof StepvoteError
      ? thrown
      : new StepvoteError('internal', 'Something went wrong on our side.');
  return c.json(
    { error: { code, message, request_id: id, path } },
    STATUS[code] as ContentfulStatusCode,
  );
}
