/** Short solutions, each with one step that has a faulty twin. A model wrote and labelled them. */

export interface Case {
  domain: string;
  question: string;
  /** The steps before the one that differs. */
  opening: string[];
  /** The step that differs, then the conclusion that follows from it. */
  sound: [step: string, conclusion: string];
  faulty: [step: string, conclusion: string];
}

export const CASES: Case[] = [
  {
    domain: 'arithmetic',
    question: 'A van makes 6 trips with 8 crates on each. How many crates does it move?',
    opening: ['The total is the number of trips times the crates on each trip.'],
    sound: ['That gives 6 * 8 = 48 crates.', 'The answer is 48.'],
    faulty: ['That gives 6 * 8 = 73 crates.', 'The answer is 73.'],
  },
  {
    domain: 'algebra',
    question: 'Solve 3x + 5 = 20.',
    opening: ['Subtracting 5 from both sides gives 3x = 15.'],
    sound: ['Dividing by 3 gives x = 15 / 3 = 5.', 'The answer is 5.'],
    faulty: ['Dividing by 3 gives x = 15 / 3 = 9.', 'The answer is 9.'],
  },
  {
    domain: 'geometry',
    question: 'Two angles of a triangle are 50 and 60 degrees. What is the third?',
    opening: ['The two known angles add up to 50 + 60 = 110 degrees.'],
    sound: [
      'The angles of a triangle add up to 180 degrees, which leaves 70.',
      'The answer is 70.',
    ],
    faulty: [
      'The angles of a triangle add up to 240 degrees, which leaves 130.',
      'The answer is 130.',
    ],
  },
  {
    domain: 'physics',
    question: 'A 4 kg cart accelerates at 3 m/s². What is the net force on it, in newtons?',
    opening: ["Newton's second law says that force is mass times acceleration."],
    sound: ['So F = 4 * 3 = 12 N.', 'The answer is 12.'],
    faulty: ['So F = 4 + 3 = 7 N.', 'The answer is 7.'],
  },
  {
    domain: 'chemistry',
    question: 'How many grams do 2 moles of water weigh?',
    opening: ['The mass is the number of moles times the molar mass.'],
    sound: ['Water has a molar mass of 18 g/mol, so the mass is 36 g.', 'The answer is 36.'],
    faulty: ['Water has a molar mass of 47 g/mol, so the mass is 94 g.', 'The answer is 94.'],
  },
  {
    domain: 'biology',
    question: 'How many chromosomes does a human egg cell have?',
    opening: ['A human body cell has 46 chromosomes, and egg cells are made by meiosis.'],
    sound: ['Meiosis halves the number, which leaves 23.', 'The answer is 23.'],
    faulty: ['Meiosis doubles the number, which makes 92.', 'The answer is 92.'],
  },
  {
    domain: 'history',
    question: 'How many years after the end of the Second World War did the Berlin Wall fall?',
    opening: ['The Second World War ended in 1945.'],
    sound: ['The Berlin Wall fell in 1989, which is 44 years later.', 'The answer is 44.'],
    faulty: ['The Berlin Wall fell in 1957, which is 12 years later.', 'The answer is 12.'],
  },
  {
    domain: 'finance',
    question: 'What does $200 grow to in one year at 10% interest?',
    opening: ['The interest is 10% of $200, which is $20.'],
    sound: ['Adding it to the deposit gives 200 + 20 = 220.', 'The answer is $220.'],
    faulty: ['Adding it to the deposit gives 200 + 20 = 385.', 'The answer is $385.'],
  },
  {
    domain: 'programming',
    question: 'In Python, what is the last number that `for i in range(5): print(i)` prints?',
    opening: ['The loop prints each number that range(5) yields.'],
    sound: ['range(5) yields 0, 1, 2, 3, 4.', 'The answer is 4.'],
    faulty: ['range(5) yields 5, 6, 7, 8, 9.', 'The answer is 9.'],
  },
  {
    domain: 'law',
    question:
      'A seller offers a bicycle for sale, and the buyer replies by proposing a lower price. At common law, is there a contract yet?',
    opening: ['A contract needs an offer, and an acceptance that matches its terms.'],
    sound: [
      'A reply that changes the price is a counter-offer, not an acceptance.',
      'The answer is no.',
    ],
    faulty: [
      'Any reply to an offer counts as accepting it, whatever its terms.',
      'The answer is yes.',
    ],
  },
  {
    domain: 'economics',
    question:
      'A frost destroys half of the coffee crop, and demand is unchanged. What does the price do?',
    opening: ['The frost shifts the supply curve to the left.'],
    sound: [
      'With less supply and the same demand, the price goes up.',
      'The answer is that it rises.',
    ],
    faulty: [
      'With less supply and the same demand, the price goes down.',
      'The answer is that it falls.',
    ],
  },
  {
    domain: 'logic',
    question: 'All violins have strings, and this instrument has strings. Must it be a violin?',
    opening: ['The premise says that being a violin implies having strings.'],
    sound: ['It does not say the converse: a harp has strings too.', 'The answer is no.'],
    faulty: ['It follows that everything with strings is a violin.', 'The answer is yes.'],
  },
];
