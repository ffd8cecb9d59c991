/** Replies of an OpenAI-compatible server. */
export const LINE = 'Verification: Is the step correct (Yes/No)?';

/** One choice. Given `yes`, its last word has that probability of Yes, and any earlier one 0.5. */
export function choice(content: string, yes?: number, finish_reason = 'stop') {
  const words = content.match(/\s*(?:\w+|\W)/g) ?? [];
  const last = words.findLastIndex((word) => /^\s*(Yes|No)$/.test(word));
  const tokens = words.map((token, index) => {
    const p = index === last ? yes! : 0.5;
    // A tenth of the mass goes elsewhere, which must not change the share.
    const top_logprobs = [
      { token: ' Yes', logprob: Math.log(0.9 * p) },
      { token: ' No', logprob: Math.log(0.9 * (1 - p)) },
      { token: ' Maybe', logprob: Math.log(0.1) },
    ];
    return { token, logprob: -9999, top_logprobs };
  });
  return {
    message: { role: 'assistant', content },
    finish_reason,
    logprobs: yes === undefined ? null : { content: tokens },
  };
}

export const completion = (...choices: object[]) => ({
  choices,
  usage: { prompt_tokens: 5000, completion_tokens: 10 },
});

/** The step that a generative scorer's prompt asks about. */
export const nowStep = (body: any): string =>
  /^Now Step: (.*)$/m.exec(body.messages[0].content)![1];
