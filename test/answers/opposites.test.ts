/** Answers that must never vote together, and rewordings that should. All are model-labelled. */
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { groupsOf } from '../support/answers';

/** Each line is a question and then replies, separated by " ¦ ". `[a|b]` makes a reply of each choice. */
const table = ({ raw }: TemplateStringsArray) =>
  raw[0]!
    .trim()
    .split('\n')
    .map((line) => {
      const [question, ...replies] = line.trim().replaceAll('⏎', '\n').split(' ¦ ');
      const expanded = replies.flatMap((reply) => {
        const [choice, inner] = /\[([^[\]]*\|[^[\]]*)\]/.exec(reply) ?? [];
        return choice ? inner.split('|').map((one) => reply.replace(choice, () => one)) : reply;
      });
      return { question, replies: expanded };
    });

const OPPOSITES = {
  'beside the figure': table`
    How should the dose change? ¦ [Raise|Lower] the dose by 5 mg.
    By how much should the dose change? ¦ [Raise|Lower] the dose by 5 mg.
    By how much should the dose change? ¦ Answer: [Raise|Lower] the dose by **5 mg**.
    How much should I raise the dose? ¦ Raise the dose by 5 mg. ¦ You should cut it by 5 mg.
    How much is my balance? ¦ You owe us $40. ¦ We owe you $40.
    How much is my balance? ¦ [You owe|You have|I owe] $40.
    How much did we make? ¦ The profit is $5. ¦ There was a loss of $5.
    How much did it go up or down? ¦ It went up by 8%. ¦ So it is down 8%.
    How many degrees do I turn? ¦ Turn left 90°. ¦ Turn to the right by 90°.
    How far do I turn? ¦ Turn 90° [left|right].
    How many degrees is it? ¦ It is 90° [left|right].
    How much do I move? ¦ Move $50 from [checking to savings|savings to checking].
    How much do I move? ¦ Move $50 [to|from] savings.
    How many apples does Mia have? ¦ [Mia|Tom] has 12 apples.
    Ann and Bob had lunch. How much is owed? ¦ Ann owes Bob $5. ¦ Bob owes Ann $5.
    How far does she run? ¦ She runs 3 miles a [day|week].
    How long should I wait? ¦ Wait [|at least |less than |no more than ]30 minutes.
    How many can come? ¦ So 5 [people|or more people] can come.
    How much is it? ¦ It is [|not ]$5.
    ¿Cuánto cambió el precio? ¦ El precio [subió|bajó] un 5%.
    Wie viel ändert sich? ¦ Die Miete [steigt|sinkt] um 50 Euro.
    价格变了多少？ ¦ 价格[上涨|下跌]了5%。
    Kolik to stojí? ¦ [Stojí|Nestojí] to **5** korun. ¦ **5 eur**
    Kolik to stojí? ¦ Není to **5**. ¦ **5**
    Paljonko hinta muuttui? ¦ Hinta [nousi|laski] **5 %**.`,
  'in a name beside a figure': table`
    Where was the treaty signed? ¦ It was signed in [Rome|Paris] in 1957.
    Where and when was it signed? ¦ Answer: It was signed in [Rome|Paris] in **1957**.
    Who won in 2018? ¦ [France|Croatia] won the final in 2018.
    When did it open? ¦ It opened in [May|June] 1994.
    When did it open? ¦ Therefore, it opened in [early|late] 1994.
    Kdo vyhrál 13. epizodu? ¦ Ve 13. epizodě vyhrál [Nick|Kai].
    Wer gewann? ¦ Am 3. Mai gewann [Anna|Otto]. Das war knapp.
    Which drug should I take? ¦ Take **aspirin**. ¦ You must avoid **aspirin**.
    Which platform? ¦ The [northbound|southbound] train leaves from platform 4.`,
  'further on': table`
    What did she weigh? ¦ The answer is 7 lb. [2|9] oz.
    What did she weigh? ¦ 7 lb. [2|9] oz.
    What did she weigh? ¦ The baby weighed 7 lb. [2|9] oz.
    How much did she weigh? ¦ She weighed 7 lb. [2|9] oz. at birth.
    How much did she weigh? ¦ So it is \boxed{[7|8]} lb. \boxed{2} oz.
    How long did it take? ¦ Answer: 2 hr. [15|45] min.
    How tall is he? ¦ **Final answer:** 5 ft. [9|11] in. tall
    How much sugar? ¦ Answer: 2 tbsp. + [1|2] tsp.
    How much sugar? ¦ Answer: 2 tbsp. plus [1|2] tsp.
    Where? ¦ Answer: 12 Main St. [North|South] entrance
    Treatment? ¦ ## Final Answer⏎⏎### Treatment⏎⏎[Amoxicillin|Doxycycline]
    Treatment? ¦ ## Final Answer⏎### Treatment⏎Start [amoxicillin|doxycycline] for ten days.
    What now? ¦ ## Final Answer⏎⏎**Recommendation**⏎⏎Start [amoxicillin|doxycycline] for ten days.
    What now? ¦ **Final answer:**⏎Treatment:⏎⏎The drug of choice is [amoxicillin|doxycycline].
    What now? ¦ Final answer:⏎Amoxicillin⏎⏎[Ibuprofen|Codeine]
    What now? ¦ Answer: Give fluids. Then give [insulin|potassium].
    What now? ¦ ## Answer⏎⏎Start antibiotics.⏎⏎Use [amoxicillin|doxycycline] for this.
    What now? ¦ ## Final Answer⏎### Diagnosis⏎Otitis⏎### Treatment⏎[Amoxicillin|Rest]
    What now? ¦ ## Final Answer⏎### Diagnosis⏎Otitis⏎### Approach⏎[Amoxicillin|Rest]
    Answer all three. ¦ Final answer:⏎Yes⏎[No⏎Yes|Yes⏎No]
    Answer all three. ¦ Final answer:⏎Yes.⏎[No.⏎Yes.|Yes.⏎No.]
    Divide 17 by 3. ¦ The answer is 5, and the remainder is [2|3].
    What dose? ¦ Answer: 5 mg, but [only|never] at night
    What dose? ¦ Answer: Aspirin — [once|twice] daily
    Where is it? ¦ Answer: 3 (to the [left|right] of the origin)
    Is it open? ¦ Answer: Yes, but only on [weekdays|weekends].
    Refund? ¦ Answer: yes⏎Amount: [50|5000]
    What are the width and the height? ¦ The width is [30|35]. The height is 40.
    What are the width and the height? ¦ Here you go. The width is 30. The height is [40|45].
    How much is it with tax? ¦ It is $20. With tax, you pay $[22|23].`,
  'in their order': table`
    Give the width and height. ¦ The answer is [1920, 1080|1080, 1920].
    Solve x + y = 5 and x - y = 1. ¦ The answer is [3, 2|2, 3].
    List the roots from the smallest to the largest. ¦ The answer is [2, 3|3, 2].
    Quelles sont la largeur et la hauteur ? ¦ Réponse : [30, 40|40, 30]
    Q? ¦ Answer: [1, 2|2, 1] ¦ \boxed{\{1, 2\}}
    What was the blood pressure? ¦ Answer: [120/80|150/100]
    What was the blood pressure? ¦ Answer: [120/80|150/100] mmHg`,
  'in a field': table`
    Reply in JSON. ¦ {"answer": "yes", "amount": [50|5000]} ¦ {"answer": "yes"}
    Reply in JSON. ¦ {"url": "/a", "method": "[GET|DELETE]"}
    Reply in JSON. ¦ {"result": "paid", "payment_method": "[card|cash]"}
    Reply in JSON. ¦ {"way": "left", "steps": [3|4]}
    Reply in JSON. ¦ {"title": "Tea", "steps": ["Boil it.", "Add [milk|salt]."]}
    Reply in JSON. ¦ {"order": 7, "reason": "[damaged|fraud]"}
    Reply in JSON. ¦ {"explanation": "It is [hot|cold]."}
    Reply in JSON. ¦ {"id": 900719925474099[2|3], "reasoning": "A guess."}
    Reply in JSON. ¦ Here: {"answer": "yes", "amount": [50|5000]} as asked.
    Which interval? ¦ interval(size=9, confidence=0.[95|99])
    Fields? ¦ [[ ## answer ## ]]⏎yes⏎⏎[[ ## amount ## ]]⏎[50|5000]`,
  'in what is no answer': table`
    What does the plan cost? ¦ It is free [2]. ¦ It costs $2.
    How much does it cost? ¦ It is free [1, 2]. ¦ It is free (see section 2). ¦ It costs $2.
    How much does it cost? ¦ According to source 2, it is free. ¦ It costs $2.
    Mia has 20 apples. How many are red? ¦ Mia has 20 apples. ¦ The answer is 20.
    Write to my aunt, who is 60. ¦ Have fun now that you are 60. ¦ You are only 60.`,
};

describe.each(Object.entries(OPPOSITES))('replies that differ %s vote apart', (_, rows) => {
  test.for(rows)('$question $replies', ({ question, replies }) => {
    for (const answer_format of ['auto', 'text']) {
      // The last candidate keeps the pool from being open-ended, where nothing would vote.
      const others = replies.map((_, at) => ({ text: 'As given.', answer: `other ${at}` }));
      const groups = groupsOf([...replies, ...others], { question, answer_format });
      expect(groups.filter(({ length }) => length > 1)).toEqual([]);
    }
  });
});

test.for(table`
  Mia has 20 apples and eats 8. How many are left? ¦ So she has 12 apples left. ¦ That leaves Mia with 12 apples. ¦ 12 apples are left. ¦ The answer is 12.
  Tom had 15 marbles and lost 8. How many does he have now? ¦ 15 - 8 = 7.⏎⏎So he has 7 marbles now. ¦ Take 8 from 15.⏎⏎Tom is left with 7 marbles.
  Tom had 15 marbles and lost 8. How many remain? ¦ So he has 7 marbles left. ¦ Tom now has 7 marbles. ¦ That means 7 marbles remain.
  A car goes 180 km at 60 km/h. How long does the trip take? ¦ The trip takes 3 hours. ¦ Divide 180 by 60.⏎⏎So it will take 3 hours. ¦ **3 hours**
  How long is the warranty? ¦ The warranty lasts 2 years [1]. ¦ The warranty lasts 2 years.[3] ¦ It is 2 years [1][4]. ¦ It is 2 years [Source 2].
  How long do I have to return it? ¦ You have 14 days [1, 3]. ¦ You have 14 days to return it. ¦ Returns are accepted for 14 days.
  What were total assets in FY2020? ¦ Total assets in FY2020 were $88 billion. This is on page 45 of the 10-K. ¦ The company's total assets for FY2020 were $88 billion.⏎⏎See the 2020 annual report, dated February 12, 2021.
  What was revenue in 2021? ¦ Revenue was $5.2 billion in 2021. ¦ In 2021, revenue was $5.2 billion. It comes from the income statement for the year ended December 31, 2021. ¦ 2021 revenue was $5.2 billion (see Note 3).
  What was the capex in FY2018, in USD millions? ¦ Capex in FY2018 was $1,577 million. This appears as "Purchases of property" in the cash flow statement. ¦ The FY2018 capex is $1,577 million.
  What were sales in 2019? ¦ In 2019, sales came to $21 million. Source: page 31. ¦ They were $21 million. That is on the first line.
  What is 20% of 150? ¦ 10% is 15, so 20% of 150 is **30**. ¦ 150 × 0.2 = **30** ¦ The answer is 30.
  Who wrote Emma? ¦ Jane Austen wrote Emma. ¦ Emma was written by Jane Austen. ¦ The author is Jane Austen. ¦ Jane Austen
  What is the capital of Peru? ¦ Lima is the capital of Peru. ¦ The capital of Peru is **Lima**. It lies on the coast. ¦ Lima.
  Ve kterém roce byla planeta objevena? ¦ Planeta byla objevena v roce 1978. ¦ 1978
  How long is it? ¦ The answer is 5 ft. That leaves a little spare. ¦ The answer is 5 ft. It fits. ¦ Answer: 5 ft⏎⏎Explanation: measured twice ¦ ## Final Answer⏎⏎5 ft⏎⏎Hope this helps!
  What is the capital of Peru? ¦ ## Final Answer⏎⏎Lima ¦ ## Final Answer⏎⏎**Lima**⏎⏎### Explanation⏎⏎It is on the coast. ¦ Answer: Lima⏎Confidence: 90%
  What are the roots of x^2 - 5x + 6? ¦ The answer is [2, 3|3, 2|3 and 2].
  Solve x^2 = 3x - 2. ¦ The answer is [1, 2|2, 1].
  Q? ¦ \boxed{\{2, 1\}} ¦ \boxed{\{1, 2\}} ¦ Answer: 2, 1
  Q? ¦ Answer: [6/4|3/2|1.5]
  Reply in JSON. ¦ {"label": "spam", "rationale": "[A|B]"} ¦ {"Thought": "Hm.", "label": "spam", "confidence": 0.4} ¦ {"label": "spam", "briefExplanation": "It sells."}
  Reply in JSON. ¦ {"items": [{"id": 1, "reason": "It is [old|new]."}]}
  List the users. ¦ SELECT name FROM users; ¦ select name⏎from users ¦ Here is the query:⏎⏎SELECT name⏎FROM users ¦ -- All of them⏎SELECT name FROM users
  Is 91 prime? ¦ No, it is 7 × 13. ¦ No. Seven divides it.
`)('rewordings vote together: $question $replies', ({ question, replies }) => {
  expect(groupsOf(replies, { question })).toEqual([replies.map((_, index) => index)]);
});

test('a long list is never cut short and then merged', () => {
  const list = (last) =>
    `Answer: ${Array.from({ length: 300 }, (_, at) => at).join(', ')}, ${last}`;
  expect(groupsOf([list(1), list(2)], { answer_format: 'text' }).flat()).toEqual([]);
});

test('swapping one content word between two sentences splits them', () => {
  // Half of the words are made up, so that no list of words could be what tells them apart.
  const word = fc.oneof(
    fc.constantFrom(
      ...`raise lower buy sell north south owes lends rent wages gross net`.split(' '),
    ),
    fc.stringMatching(/^[bdfgklmnprvz][aiou][bdfgklmnprvz][aiou][klmnprvz]$/),
  );
  const sentence = fc.constantFrom(
    '@ the @ by #.',
    'The @ @ is #.',
    'The @ is # for each @.',
    'We @ # from the @.',
    'Ann will @ # in @.',
    '@ @ # @.',
  );
  const figure = fc.constantFrom('5', '5 mg', '$40', '8%', '**12**', '**3 km**', '1957');
  const frame = fc.constantFrom(
    '@',
    'Answer: @',
    '## Final Answer\n\n@',
    'Work it out: 2 + 3 = 5.\n\nTherefore, @',
    '@ Let me know if you need more!',
  );
  const question = fc.constantFrom(
    'Q?',
    'How much is it?',
    'What is the @?',
    'How many @ or @?',
    'Kolik @?',
  );

  let votes = 0;
  fc.assert(
    fc.property(
      fc.uniqueArray(word, { minLength: 4, maxLength: 4 }),
      fc.record({ sentence, figure, frame, question, place: fc.nat(1) }),
      ([spare, ...words], { sentence, figure, frame, question, place }) => {
        const fill = (form, some) => form.replace(/@/g, () => some.shift());
        const reply = (some) =>
          frame.replace('@', () => fill(sentence, some).replace('#', () => figure));
        const [a, b] = [reply([...words]), reply(words.with(place, spare))];
        const groups = groupsOf([a, a, b], { question: fill(question, [words[place], spare]) });
        expect(groups.flatMap((members) => (members.length > 1 ? members : []))).not.toContain(2);
        votes += Number(groups.length > 0);
      },
    ),
    { seed: 23, numRuns: 2000 },
  );
  // A reader that found no answers would pass too.
  expect(votes).toBeGreaterThan(1000);
});
