import { describe, expect, test } from 'vitest';
import type { Rules } from '../../src/answers';
import { goldKeys, gradingKeys, matchesGold } from '../../src/answers/grading';
import { formsOf } from '../../src/answers/keys';
import { answerKey, groupsOfAnswers } from '../support/answers';

/** A table has a group of answers on each line, separated by " ¦ ". */
const table = ({ raw }: TemplateStringsArray) =>
  raw[0]!
    .trim()
    .split('\n')
    .map((line) => line.trim().split(' ¦ '));

const keysOf = (answers: string[], format: Rules['format']) =>
  answers.map((answer) => answerKey(answer, { format }));

const EQUAL = {
  numbers: table`
    1/2 ¦ 0.5 ¦ .5 ¦ \frac12 ¦ \dfrac{2}{4} ¦ ½ ¦ 50\% ¦ 50 percent ¦ 2^{-1} ¦ 5e-1 ¦ 0{,}5 ¦ \frac 1 2
    42 ¦ 42.0 ¦ +42 ¦ 042 ¦ ４２ ¦ $42$ ¦ \text{42} ¦ 42. ¦ 6 \cdot 7 ¦ **42** ¦ \boxed{42} ¦ 42nd
    -3 ¦ −3 ¦ –3 ¦ - 3 ¦ \sqrt[3]{-27} ¦ -\$3
    0 ¦ -0 ¦ 0.00 ¦ zero
    1234567 ¦ 1,234,567 ¦ 1{,}234{,}567 ¦ 1\,234\,567 ¦ 1 234 567 ¦ 12,34,567 ¦ 1,\!234,\!567
    1500000 ¦ 1.5 million ¦ 1.5 \times 10^6 ¦ 1.5×10⁶ ¦ 1.5E6 ¦ 150万 ¦ 1.5*10**6 ¦ \$1,500,000.00
    3/2 ¦ 1\frac12 ¦ 1 1/2 ¦ 1½ ¦ 3:2 ¦ 1.5:1 ¦ 1 \frac{1}{2}
    -3/2 ¦ -1\frac{1}{2} ¦ \frac{-3}{2} ¦ \frac{3}{-2}
    1/3 ¦ 0.\overline{3} ¦ 0.(3) ¦ 33\frac13\%
    2^{100} ¦ 1267650600228229401496703205376 ¦ 4^{50} ¦ 2^100
    2^{2025} - 2 ¦ 2(2^{2024} - 1)
    120 ¦ 5! ¦ \binom{10}{3}
    3 ¦ \log_2 8 ¦ log2(8) ¦ \log_{10} 1000 ¦ \ln e^3 ¦ |-3| ¦ \lfloor 7/2 \rfloor ¦ Three`,
  'roots, π and complex numbers': table`
    \frac{\sqrt2}{2} ¦ \frac{1}{\sqrt{2}} ¦ √2/2 ¦ sqrt(2)/2 ¦ 2^{-1/2} ¦ \sqrt{0.5} ¦ 2^(-1/2)
    \sqrt{2} - 1 ¦ \frac{1}{1+\sqrt2}
    \frac{1}{\sqrt2+\sqrt3} ¦ \sqrt3 - \sqrt2
    2\sqrt[3]{2} ¦ \sqrt[3]{16} ¦ 2^{4/3} ¦ ∛16
    2\sqrt{3} ¦ \sqrt{12} ¦ √12 ¦ \sqrt2\sqrt6
    \frac{3\pi}{4} ¦ 3π/4 ¦ 0.75\pi ¦ \frac34 \pi ¦ 3*pi/4
    -i ¦ \frac{1}{i} ¦ i^3 ¦ -\sqrt{-1}
    \frac{1+i}{1-i} ¦ i ¦ \mathrm{i}
    3 + 4i ¦ 4i+3 ¦ (2+i)^2
    3\ln 2 ¦ \ln 8 ¦ ln(8)
    2e-1 ¦ 2e - 1 ¦ -1 + 2e`,
  expressions: table`
    (x+1)^2 ¦ x^2+2x+1 ¦ x² + 2x + 1 ¦ x**2 + 2*x + 1 ¦ \left(1+x\right)^{2}
    \frac{n(n+1)}{2} ¦ \binom{n+1}{2} ¦ (n^2+n)/2
    \frac{1}{x} + \frac{1}{x+1} ¦ \frac{2x+1}{x^2+x}
    \frac{1}{1-x} ¦ -\frac{2}{2x-2} ¦ (1-x)^{-1}
    2^{n+1} ¦ 2 \cdot 2^n ¦ 2^(n+1)
    4^n ¦ 2^{2n}
    2\sqrt{x} ¦ \sqrt{4x} ¦ 2x^{1/2}
    (n+1)! ¦ (n + 1) ! ¦ (n+1) \cdot n!
    \frac{d}{2k} ¦ 0.5 \cdot d/k
    \arctan x ¦ \tan^{-1}(x) ¦ arctan(x)
    \sin^2\theta ¦ (\sin θ)^2
    O(n \log n) ¦ O(n log n)`,
  'equations and inequalities': table`
    4 ¦ x = 4 ¦ x=4 ¦ 4 = x ¦ 2 + 2 = 4 ¦ x \approx 4 ¦ x = 8/2 = 4
    4 ¦ a_n = 4
    4 ¦ f(2) = 4
    4 ¦ \text{Area} = 4 ¦ area = 4
    \sqrt2 ¦ \sqrt2 \approx 1.414 ¦ x = \sqrt{2} ≈ 1.41
    y = 2x + 1 ¦ 2x - y + 1 = 0 ¦ y - 3 = 2(x - 1) ¦ 2x+1 ¦ f(t) = 2t + 1
    x^2 + y^2 = 4 ¦ \frac{x^2}{4} + \frac{y^2}{4} = 1 ¦ 4 - y^2 = x^2
    x > 1 ¦ 1 < x ¦ (1, \infty) ¦ x \in (1, +∞) ¦ \{x \mid x > 1\}
    -1 < x \le 2 ¦ 2 >= x > -1 ¦ (-1, 2]
    x < 1 \text{ or } x \ge 2 ¦ [2,\infty) \cup (-\infty,1)
    x \ne 1 ¦ \mathbb{R} \setminus \{1\} ¦ (-\infty,1)\cup(1,\infty)
    a + b > 2 ¦ 4 < 2a + 2b
    x = k\pi, k \in \mathbb{Z} ¦ k\pi \text{ for some integer } k ¦ k\pi
    a < b < c ¦ c > b > a
    \mathbb{R} ¦ (-\infty, \infty) ¦ all real numbers`,
  collections: table`
    \{3, 2\} ¦ {2, 3} ¦ x = 2 or x = 3 ¦ $x=3$, $x=2$
    2, 3 ¦ 2,3 ¦ 2 \text{ and } 3 ¦ \{3, 2\}
    1 \pm \sqrt2 ¦ 1-\sqrt2, 1+\sqrt2 ¦ \{1 ± √2\}
    1,000, 2,000 ¦ 1000, 2000
    (1, 2) ¦ \left( 1,\ 2 \right) ¦ x = 1, y = 2 ¦ y=2 and x=1 ¦ (x, y) = (1, 2) ¦ (x = 1, y = 2) ¦ \langle 1, 2 \rangle
    (1,100) ¦ (1, 100) ¦ \begin{pmatrix} 1 \\ 100 \end{pmatrix}
    \begin{pmatrix} 1 & 0.5 \\ 3 & 4 \end{pmatrix} ¦ \begin{bmatrix}1&\frac12\\3&4\end{bmatrix} ¦ [[1, 1/2], [3, 4]]
    \emptyset ¦ \varnothing ¦ \{\} ¦ ∅
    1/2 \text{ or } 0.5 ¦ 0.5`,
  units: table`
    5\text{ cm} ¦ 5 cm ¦ 5cm ¦ 5 centimeters ¦ 5\,\mathrm{cm} ¦ 5.0 Centimetres
    5 m ¦ 5\text{ m} ¦ 5 meters
    9 \text{ cm}^2 ¦ 9 cm² ¦ 9 square centimeters ¦ 9 sq cm
    60 km/h ¦ 60 kilometers per hour ¦ 60 \text{ km/hr}
    4\pi \text{ in} ¦ 4π inches
    18 ¦ \$18 ¦ $18 ¦ 18 dollars ¦ 18 $ ¦ $18 per day
    18 ¦ 18 eggs ¦ 18.0 Eggs ¦ 18 eggs daily
    18 ¦ 18^\circ ¦ 18° ¦ 18 degrees
    18 ¦ 18 square units ¦ ১৮ ¦ ١٨ ¦ 18台
    5 lakhs ¦ 500,000
    20°C ¦ 20^\circ\text{C} ¦ 20 degrees Celsius
    €5 ¦ 5 euros`,
  'words and codes': table`
    Paris ¦ paris ¦ \text{Paris} ¦ "PARIS" ¦ Paris.
    no solution ¦ \text{No solution}
    Yes ¦ yes!
    4:30 pm ¦ 4:30 PM ¦ 4:30 \text{ p.m.} ¦ 4:30pm
    C ¦ (C) ¦ \text{(C)} ¦ \textbf{(C)}\ 42
    52_8 ¦ 52_{8}
    2024-01-05 ¦ 2024-01-05. ¦ January 5, 2024 ¦ 5th of Jan 2024 ¦ 5. Januar 2024 ¦ 2024年1月5日 ¦ 5 de enero de 2024
    20/07/1969 ¦ 7/20/1969 ¦ 20.07.1969
    {"a": 1, "b": [true]} ¦ {"b":[true],"a":1.0} ¦ {'a': 1, 'b': [True]}`,
};

const DIFFERENT = {
  numbers: table`
    1/3 ¦ 0.33 ¦ 0.333 ¦ 0.3333333333333333 ¦ 0.33...
    9007199254740993 ¦ 9007199254740992 ¦ 9007199254740992.5
    0 ¦ 10^{-400} ¦ \frac{1}{0} ¦ \frac{2}{0} ¦ \infty ¦ -\infty ¦ \emptyset
    50 ¦ 50\% ¦ 50 million ¦ 50 cents ¦ 50 fifths ¦ 50 or more ¦ 50! ¦ -50
    22 ¦ 2² ¦ 2 2 ¦ 2,2 ¦ 2.2
    6\% ¦ 1 + 5\%
    \pi ¦ 3.14 ¦ 22/7 ¦ 180^\circ
    \sin 30^\circ ¦ \sin 30`,
  'things that only look like arithmetic': table`
    3-5 ¦ 4-6 ¦ 5 - 7 ¦ 1.5-3.5 ¦ -2
    A -> B ¦ A -> C
    2024-01-05 ¦ 2024-05-01 ¦ 2018
    1/2/2024 ¦ 2/4/2024 ¦ 1/4048
    4:30 ¦ 2:15 ¦ 4:30 am ¦ 4:30 pm ¦ 2:15 pm
    1:05 ¦ 1:5
    1.2.3 ¦ 1.2.30 ¦ 1.23
    0011 ¦ 11 ¦ 11_2 ¦ 3 ¦ 11_3
    0x1F ¦ 0x2F ¦ 0b101 ¦ 0 ¦ 0xF ¦ 0xA
    3 \times 4 ¦ 4 \times 3 ¦ 12 ¦ 3x4
    H2O ¦ HO2 ¦ 2HO
    B12 ¦ 12B
    listen ¦ silent
    no ¦ on
    ABC ¦ ACB
    C ¦ C++ ¦ C# ¦ C-- ¦ C+ ¦ C-
    i++ ¦ ++i ¦ i
    a[1] ¦ a ¦ [a]
    300 BC ¦ 300 AD ¦ 300`,
  expressions: table`
    R ¦ r
    R - r ¦ r - R ¦ 0
    \sqrt{x^2} ¦ x ¦ |x|
    \ln(x^2) ¦ 2\ln x
    \ln 2/3 ¦ \ln\frac23 ¦ \frac{\ln 2}{3}
    \ln 2 ¦ \log 2 ¦ \log_2 2
    f(x+1) ¦ f(x) + f ¦ fx + f
    f(2) ¦ 2f
    f(2x)^2 ¦ 4 f(x)^2 ¦ 4x^2 f
    \sin 2x ¦ 2\sin x ¦ \sin^2 x ¦ \sin x^2
    \sin^{-1} x ¦ \frac{1}{\sin x}
    1/2x ¦ \frac{1}{2x} ¦ \frac{x}{2}
    AB ¦ BA
    A^{-1}B ¦ BA^{-1}
    \frac{dy}{dx} ¦ \frac{y}{x}
    (-1)^{n/2} ¦ (-1)^n ¦ 1
    x_1 ¦ x_2 ¦ x ¦ x' ¦ \bar{x}`,
  'equations and inequalities': table`
    x > 1 ¦ x \ge 1 ¦ x < 1 ¦ x = 1 ¦ x \ne 1
    x + y > 1 ¦ x + y < 1 ¦ x + y = 1 ¦ x + y \ge 1
    x + y = 5 ¦ x + z = 5 ¦ 5 ¦ x^2 = 5 ¦ \sin x = 5
    x = 2x - 4 ¦ 2x - 4
    1 < 2 ¦ 3 < 4
    \sqrt2 < \sqrt3 ¦ 2\sqrt2 < 2\sqrt3
    a < b < c ¦ b < a < c ¦ a \le b < c
    x > 1 \text{ and } x < 3 ¦ x > 1 \text{ or } x < 3
    x > 0, y < 1 ¦ y > 0, x < 1
    x \equiv 1 \pmod 3 ¦ x \equiv 1 \pmod 4 ¦ 1`,
  collections: table`
    x = 1, y = 2 ¦ x = 2, y = 1 ¦ x = 1 or y = 2 ¦ 1, 2
    x=1, y=2 or x=3, y=4 ¦ x=1, y=4 or x=3, y=2
    (1,2) ¦ [1,2] ¦ [1,2) ¦ (1,2] ¦ (2,1) ¦ \{1,2\}
    [3, 1, 2] ¦ [1, 2, 3]
    1, 0, 1 ¦ 1, 1, 0 ¦ 0, 1
    1; 2 ¦ 2; 1
    Alice, Bob ¦ Bob, Alice
    A or B ¦ A and B ¦ A ¦ A \cup B 
    \{1,2\} ¦ \{\{1\},\{2\}\} ¦ \{\{1,2\}\}
    (\pm1, \pm2) ¦ (1,2), (-1,-2)
    \begin{pmatrix}1&2\\3&4\end{pmatrix} ¦ \begin{pmatrix}1&3\\2&4\end{pmatrix} ¦ \begin{vmatrix}1&2\\3&4\end{vmatrix}`,
  'units and words': table`
    5 ¦ 5 cm ¦ 5 m ¦ 5 mm ¦ 5 cm^2 ¦ 5 kg ¦ 5 hours ¦ 5 minutes ¦ €5 ¦ not 5 ¦ at least 5
    5 mW ¦ 5 MW
    5 ¦ 5 kbps ¦ 5 gbps ¦ 5 kilowatts ¦ 5 megawatts
    20°C ¦ 20°F
    5 wins ¦ 5 losses ¦ 5 lakhs ¦ 5 crores ¦ $5 ¦ 5° ¦ 5 horas ¦ 5 minutos ¦ 5 Mb ¦ 5 MB
    8% (increase) ¦ 8% (decrease)
    x = 4 ¦ y = 4
    AA ¦ Aa ¦ aa ¦ Aabb ¦ aabb ¦ CO ¦ Co
    01/02/2024 ¦ 1 February 2024 ¦ 2 January 2024
    10 km north ¦ 10 km south
    5 ft 3 in ¦ 3 ft 5 in ¦ 15 ft in
    E. coli ¦ E. faecalis ¦ E`,
};

describe.each(Object.entries(EQUAL))('equal %s vote together', (_, lines) => {
  test.for(lines)('%s', (answers) => {
    expect(groupsOfAnswers(answers)).toHaveLength(1);
  });
});

describe.each(Object.entries(DIFFERENT))('different %s stay apart', (_, lines) => {
  test.for(lines)('%s', (answers) => {
    const keys = keysOf(answers, 'math');
    expect(keys).toEqual([...new Set(keys)]);
  });
});

test('LaTeX survives a string that was escaped too little or too much', () => {
  const keys = keysOf(['\frac{1}{2} \times 3', String.raw`\\frac{3}{2}`], 'math');
  expect(keys).toEqual(['3/2', '3/2']);
});

describe('the text format', () => {
  test.for(table`
    New York ¦ new  york ¦ "New York." ¦ **NEW YORK** ¦ Ｎｅｗ Ｙｏｒｋ
    the Nile ¦ Nile
    don’t ¦ don't
    a,b ¦ a, b
    北京 ¦ 北京。 ¦ 「北京」`)(
    'ignores case, spacing, width and punctuation around: %s',
    (answers) => {
      expect(new Set(keysOf(answers, 'text')).size).toBe(1);
    },
  );

  test.for(table`
    C ¦ C++ ¦ C#
    3.10 ¦ 3.1
    1/2 ¦ 0.5
    5 ¦ -5 ¦ .5 ¦ 5% ¦ 5!
    NET ¦ .NET
    A ¦ A*
    __init__ ¦ init
    2² ¦ 22
    ? ¦ ! ¦ . ¦ ,`)('does no arithmetic and keeps signs: %s', (answers) => {
    expect(new Set(keysOf(answers, 'text')).size).toBe(answers.length);
  });
});

test('the exact format ignores only the space around an answer', () => {
  expect(keysOf([' f(A) \n', 'f(a)', 'f( A)'], 'exact')).toEqual(['f(A)', 'f(a)', 'f( A)']);
});

describe('grading', () => {
  const math = { format: 'math' } as const;
  const isRight = (answer, gold) =>
    matchesGold(gradingKeys(formsOf(answer, math)), goldKeys(gold, math));
  const bothWays = (a: string, b: string) => [isRight(a, b), isRight(b, a)];

  test.for(table`
    0.5 ¦ 1/2
    864 ¦ 864 \mbox{ inches}^2
    5 ¦ 5\text{ m}
    8 ¦ 8\%
    3, 4 ¦ (3, 4)
    3, 4 ¦ p = 3, q = 4
    5 ¦ 5 wins`)('lets a unit or brackets be left out: %s', ([a, b]) => {
    expect(bothWays(a!, b!)).toEqual([true, true]);
  });

  test.for(table`
    5 cm ¦ 5 m
    5 ¦ 5m
    5 ¦ 5 x
    5 ¦ 5 million
    5 wins ¦ 5 losses
    x = 4 ¦ y = 4
    4, 3 ¦ (3, 4)`)('accepts nothing else: %s', ([a, b]) => {
    expect(bothWays(a!, b!)).toEqual([false, false]);
  });
});
