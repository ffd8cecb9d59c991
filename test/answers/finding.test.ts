import { describe, expect, test } from 'vitest';
import { afterThinking } from '../../src/text/thinking';
import { findAnswer, readAnswer } from '../support/answers';

const math = { format: 'math' } as const;
const r = String.raw;
const fenced = (code: string) => `\`\`\`\n${code}\n\`\`\``;

describe('a stated answer is found', () => {
  test.for([
    // Boxes
    [r`So $\boxed{\frac{1}{\sqrt{2}}}$.`, r`\frac{1}{\sqrt{2}}`],
    [r`\boxed{\boxed{5}}`, '5'],
    [r`\boxed{\left\{ 1 \right.}`, r`\left\{ 1 \right.`],
    [r`We get \fbox{7} and stop.`, '7'],
    [r`We get $\boxed 7$.`, '7'],
    ['We get $\boxed{7}$.', '7'],
    [r`It is \boxed{3}. I put it within \boxed{}.`, '3'],
    [r`The roots are $\boxed{1}$, $\boxed{2}$ and $\boxed{3}$.`, '1, 2, 3'],
    [r`So $x = \boxed{1}$ and $y = \boxed{2}$.`, 'x = 1, y = 2'],
    [r`So \boxed{1} or \boxed{2}.`, '1 or 2'],
    [r`The maximum is \boxed{5} and the minimum is \boxed{1}.`, '5; 1'],
    ['(a) $\\boxed{3}$\n\n(b) $\\boxed{5}$', '3; 5'],
    [r`\boxed{2/4} = \boxed{1/2}`, '1/2'],
    // As pasted from a page or a terminal
    ['The\u00a0answer\u00a0is\u202f1.5.', '1.5'],
    ['\u001b[32mThe answer\u200b is 7.\u001b[0m\0', '7'],
    // Corrections
    [r`\boxed{4}, or rather \boxed{5}.`, '5'],
    [r`So \boxed{x=3} and therefore the area is \boxed{9}.`, '9'],
    [r`\boxed{4}. Wait, that drops a term. The answer is 5.`, '5'],
    [r`The answer is 4. No: \boxed{5}`, '5'],
    ['The answer is 4. Wait, actually it is 5.', '5'],
    ['The answer is 6, not 4.', '6'],
    ['The answer is 6. The answer is not 4.', '6'],
    // Talk about an answer does not replace it
    [r`\boxed{4}. This answer is consistent with the table.`, '4'],
    [r`\boxed{4}. As expected, the answer is even.`, '4'],
    [r`\boxed{1/3}, so the answer is about 0.33.`, '1/3'],
    ['The answer is 4. If the answer is 5, the sum is odd.', '4'],
    ['Answer: 4\n\nA common wrong answer is 5.', '4'],
    ['\\boxed{4}\n\n**Check the answer:** 4 + 1 = 5', '4'],
    ['\\boxed{18}\n\n**Answer:** She earns $18.', '18'],
    ['Answer: 4\n\nLet us check the answer\n2 + 3 = 5', '4'],
    // Phrases and labels
    ['Final Answer: The final answer is $45$. I hope it is correct.', '45'],
    ['Final answer: The probability is 1/6.', '1/6'],
    ['The answer is 3.5 because half of 7 is 3.5.', '3.5'],
    ['The answer is $18. She then spends $5.', '$18'],
    ['The answer is 12 (rounded up).', '12'],
    ['The answer is therefore approximately 2.7.', '2.7'],
    ['The answer to the question is **yes**, such a set exists.', 'yes'],
    ['Answer: No, it could be a bat.', 'No'],
    ['The answer is 5!', '5!'],
    ['The answer is 2 (mod 5).', '2 (mod 5)'],
    ['The answer is 1/2 (0.5).', '1/2'],
    ['Answer: Not guilty', 'Not guilty'],
    ['The answer is "heap." Trees make a forest.', 'heap'],
    ['The answer is Paris!', 'Paris'],
    ['The answer is J. K. Rowling.', 'J. K. Rowling'],
    ['The answer is St. Louis.', 'St. Louis'],
    ['The answer is 5 N. It acts downwards.', '5 N'],
    ['The answer is B. It is the only even one.', 'B'],
    ['The answer is 4:30 p.m.', '4:30 p.m'],
    ['The answer is C++.', 'C++'],
    ['The answer is `print("a. b")`.', 'print("a. b")'],
    ['The answer is 2 or 3.', '2 or 3'],
    ['The answer is **2** or **3**.', '**2** or **3**'],
    ['The answer is x + a.', 'x + a'],
    ['The answer is 12.<|im_end|>', '12'],
    ['The answer is 12<|im_end|>', '12'],
    ['She earns 18.\n#### 18', '18'],
    ['#### 1. Setup\n\nAnswer: 7', '7'],
    ['<answer>\n42\n</answer>', '42'],
    ['{"reasoning": "6 times 7", "answer": "42"}', '42'],
    ['{"final_answer": 42}', '42'],
    // Markdown and lines
    ['**Answer: 4**', '4'],
    ['**Answer: 4.**', '4'],
    ['**Answer**: *four*', 'four'],
    ['**The answer is 4.** Well done.', '4'],
    ['__Answer:__ 4', '4'],
    ['### Final Answer\r\n\r\n42\r\n', '42'],
    ['The answer is:\n\n\\[\n  x^2 + 1\n\\]\n\nDone.', 'x^2 + 1'],
    ['Final answer:\n- x = 1\n- y = 2', 'x = 1, y = 2'],
    ['Answer: 42\nExplanation: six sevens.', '42'],
    ['Answer:\n\n> 42', '42'],
    // Other languages
    ['所以答案是：４２。', '４２'],
    ['最终答案为 42，因为六乘七。', '42'],
    ['答えは42です。', '42'],
    ['정답은 42입니다.', '42'],
    ['La respuesta final es 42.', '42'],
    ['La réponse est : 42.', '42'],
    ['Die Antwort lautet 42.', '42'],
    ['A resposta é 42.', '42'],
    ['La risposta è 42.', '42'],
    ['Ответ: 42.', '42'],
    ['الإجابة هي 42.', '42'],
    ['उत्तर है 42।', '42'],
    // Nothing but the answer
    ['42', '42'],
    [' $x^2 + 1$.\n', 'x^2 + 1'],
    ['5 cm', '5 cm'],
  ])('%j', ([text, answer]) => {
    expect(findAnswer(text!, math)).toBe(answer);
  });
});

describe('an essay states no answer', () => {
  test.for([
    'The answer is that it depends on many things, such as the climate.',
    'The answer is a matter of long debate among historians of the period.',
    'The answer is simple: eat less and move more.',
    'The short answer is it depends.',
    'Answer:\n\nLet us think step by step.',
    'Here is my answer:\n\n1. Preheat the oven to 200 degrees.\n2. Mix the flour and the eggs.',
    'Set `answer = 0` before the loop, and add to it.',
    '#### 2024\n\nA year of change for the whole industry.',
    'Is the answer 5? Nobody knows.',
    'Answer: Leaves turn red as their chlorophyll breaks down. Other pigments then show.',
    "I can't help with that.",
  ])('%j', (text) => {
    expect(findAnswer(text, math)).toBeNull();
  });
});

describe('where an answer is expected, a clear result counts', () => {
  test.for([
    ['Paris', 'Paris'],
    [fenced('# The answer is 42\nprint(6)'), '# The answer is 42\nprint(6)'],
    ['Yes, it is.', 'Yes'],
    ['The capital of France is Paris.', 'Paris'],
    ['Add them up.\nTherefore, the value of \\(f(9)\\) is \\(33\\).', '33'],
    ['Add them up. So there are now **55 children** in the street.', '55 children'],
    ['Add them up. Thus she earns $18 at the market. I hope this helps!', '$18'],
    ['Combine the terms.\n\nThe simplified expression is 2k + 2.', '2k + 2'],
    ['Factor it. Therefore, $x = 3$.', 'x = 3'],
    ['Add them up. So each has $100 if they share.', '$100'],
    ['Add them up. So she runs 3 miles a day.', '3 miles'],
    ['Count back. So he started at 3:45 pm.', '3:45 pm'],
    ['Factor it. Hence the solution is:\n\\[ f(n) = n \\]', 'f(n) = n'],
    [`The answer is:\n${fenced('ls -la')}`, 'ls -la'],
  ])('%j', ([text, answer]) => {
    expect(findAnswer(text!, math, /\d/.test(answer!) ? 'How much?' : 'Q?')).toBe(answer);
  });
});

describe('a figure in a sentence is the answer only if something says so', () => {
  test.for([
    ['How much does she earn?', 'She earns $18 at the market.', '$18'],
    ['What was the rent in 2020?', 'The rent in 2020 was $900. See page 4.', '$900'],
    ['Where does she work?', 'She earns $18 at the market. It is near.', null],
    ['Where does she work?', 'She earns **$18** at the market.', '$18'],
    ['A short description of the tower.', 'The tower is 330 m. People love it.', null],
    ['She has 20 apples. How many are red?', 'Hm.\n\nSo she has 20 apples.', null],
    ['How much is it?', 'Hm.\n\nSo it is free [2].', null],
  ])('%j', ([question, text, answer]) => {
    expect(findAnswer(text!, math, question!)).toBe(answer);
  });
});

describe('a reply that is cut off or has no one result has no answer', () => {
  test.for([
    '',
    'A train covers 60 km, and',
    'We need to add 3 and 4',
    'The speed is 60 km/h. So the distance is 12',
    'First we compute 3 * 4 = 12.',
    'Add them. Next, the width is 12.',
    'The answer is',
    'The answer is (',
    'The answer is 3 +',
    r`The answer is $\frac{1}{`,
    r`First \boxed{4}. On second thought \boxed{\frac{1`,
    r`So $d = \boxed{0}$. But d is nonzero, so the answer is $\boxed{}$.`,
    '<answer>4',
    r`Test it. Therefore, $a + b = \boxed{}$.`,
    'The answer is not 4.',
    'Measure it. So the width is 3 and the height is 4.',
    'Test it. Therefore the value is not 5.',
    'Test it. So it is less than 5.',
  ])('%j', (text) => {
    expect(findAnswer(text, math)).toBeNull();
  });
});

describe('the exact format', () => {
  const exact = { format: 'exact' } as const;

  test('takes a stated answer, else the whole text', () => {
    expect(findAnswer('Look it up.\nAnswer: Ab-12', exact)).toBe('Ab-12');
    expect(findAnswer(' get_weather(city="Oslo").\n', exact)).toBe('get_weather(city="Oslo").');
    expect(findAnswer('Answer: SELECT a\nFROM b', exact)).toBe('SELECT a\nFROM b');
    expect(findAnswer(' \n', exact)).toBeNull();
  });

  test.for([
    '{"name": "send", "arguments": {"to": "Ann", "answer": "5"}}',
    '<tool_call>{"text": "The answer is 5."}</tool_call>',
    'reply(to="Ann", answer="5")',
    'send(to="Ann", text="The answer is 5. Bye.")',
  ])('never takes a part of a tool call: %s', (call) => {
    expect(findAnswer(call, exact)).toBe(call);
  });
});

test('a bare answer is trimmed, and a blank one is none', () => {
  expect([readAnswer(' 1/2\n', math), readAnswer(' ', math)]).toEqual(['1/2', null]);
});

describe('only what follows the thinking is read', () => {
  test.for([
    ['No thinking.', 'No thinking.'],
    ['<think>7?</think>\r\n9', '\r\n9'],
    ['7?\n</think>9', '9'],
    ['<think>a</think>b<think>c</think>d', 'd'],
    ['<thinking>7?</thinking>9', '9'],
    ['<think>7?</think>', ''],
    ['<think>7?', null],
    ['<think>a</think>b<think>c', null],
    ['Models write a `<think>` tag.', 'Models write a `<think>` tag.'],
    ['<think>End with `</think>`.</think>9', '9'],
    [
      `Split on it:\n${fenced('s.split("</think>")')}`,
      `Split on it:\n${fenced('s.split("</think>")')}`,
    ],
    [`<think>a</think>\n${fenced('"<think>"')}`, `\n${fenced('"<think>"')}`],
    ['<think>Try:\n```\nx = 1\n</think>9', '9'],
  ])('%j', ([text, rest]) => {
    expect(afterThinking(text!)).toBe(rest);
  });
});
