/** Why an upstream call failed, in words that are safe to show: no URL, token or reply body. */
const REASONS = {
  unreachable: 'could not be reached',
  timeout: 'did not answer in time',
  overloaded: 'is overloaded',
  unauthorized: 'refused its token or plan',
  not_found: 'does not serve the configured model',
  rejected: 'rejected the call',
  too_long: "was sent more than its model's context holds",
  failed: 'failed',
  bad_reply: 'sent a reply that makes no sense',
  out_of_calls: 'ran out of calls',
  cancelled: 'was cancelled',
} as const;

export type Reason = keyof typeof REASONS;

export class UpstreamError extends Error {
  override readonly name = 'UpstreamError';

  constructor(
    readonly reason: Reason,
    /** Set when the service allows another try: how long it asked us to wait, or 0. */
    readonly retryAfterMs?: number,
    message: string = REASONS[reason],
  ) {
    super(message);
  }
}
