/**
 * From replies to groups. `question/` reads what kind of answer is wanted, `finding/` finds each
 * reply's, `keys/` gives it a key, with `algebra/` for exact values, and `grouping.ts` groups them.
 */
import { groupAnswers } from './grouping';

export { groupAnswers, type Group, type Grouping } from './grouping';
export type { Comparison, Rules } from './question/rules';

// The parser's dictionary and the patterns are compiled on first use. A Worker has a second to
// start but 10 ms for a request on the Free plan, so that first use is here.
groupAnswers(
  ['The answer is $x = \\frac{\\sqrt2}{2}$ cm.', 'So it is **12**.'].map((text) => ({
    text,
    calls: [],
    complete: true,
    ownAnswer: null,
  })),
  { asked: 'How long is it?', history: [] },
);
