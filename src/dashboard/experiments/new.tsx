import { useState } from 'preact/hooks';
import type { Experiment, ExperimentChange } from '../../experiments/definition';
import { useAction } from '../api';
import { strategyFrom, useScorerNames } from '../ranking/strategy';
import { binder, Form, Input, Select } from '../ui/fields';
import { ListEditor } from '../ui/list-editor';
import { Page } from '../ui/page';
import { Failure, Loaded } from '../ui/states';
import { ArmFields, type ArmDraft } from './arm-fields';
import { useExperiments } from './list';

const METRICS: Record<Experiment['metric'], string> = {
  outcome: 'A request’s reward, else whether it was right.',
  reward: 'The reward sent as feedback.',
  accuracy: 'Whether the answer matched the gold one.',
};

const BLANK_ARM: ArmDraft = { name: '', weight: '1', strategy: {} };

const FIRST_DRAFT = {
  name: '',
  domain: '',
  metric: 'outcome',
  arms: ['majority', 'wmv'].map((aggregator): ArmDraft => ({
    ...BLANK_ARM,
    name: aggregator,
    strategy: { aggregator },
  })),
};

export function NewExperiment() {
  return (
    <Page title="New experiment" lead="Its arms, domain and metric cannot change once it starts.">
      <Loaded query={useExperiments()}>
        {({ experiments }) => <ExperimentForm taken={experiments.map(({ name }) => name)} />}
      </Loaded>
    </Page>
  );
}

function ExperimentForm({ taken }: { taken: string[] }) {
  const [draft, setDraft] = useState(FIRST_DRAFT);
  const { busy, error, run } = useAction();
  const scorers = useScorerNames();
  const bind = binder(draft, setDraft);
  const metric = draft.metric as Experiment['metric'];

  const start = () => {
    run(async (call) => {
      const name = draft.name.trim();
      // A PUT to a name in use would change that experiment. One like ".." would miss the route.
      if (taken.includes(name)) throw new Error(`There is already an experiment named ${name}.`);
      if (!/^\w/.test(name)) throw new Error('The name must start with a letter or a digit.');
      await call('PUT', `/experiments/${encodeURIComponent(name)}`, {
        status: 'running',
        domain: draft.domain.trim() || null,
        metric,
        arms: draft.arms.map((arm) => ({
          name: arm.name.trim(),
          weight: Number(arm.weight),
          strategy: strategyFrom(arm.strategy),
        })),
      } satisfies ExperimentChange);
      location.hash = `/experiments/${name}`;
    });
  };

  return (
    <Form class="stack" onSubmit={start}>
      <div class="card fields roomy">
        <Input
          label="Experiment name"
          hint="Letters, digits, dots, dashes and underscores."
          required
          maxLength={64}
          {...bind('name')}
        />
        <Input label="Domain" hint="Blank takes all requests." maxLength={64} {...bind('domain')} />
        <Select
          label="Metric"
          hint={METRICS[metric]}
          choices={Object.keys(METRICS)}
          {...bind('metric')}
        />
      </div>
      <ListEditor noun="Arm" blank={BLANK_ARM} least={2} {...bind('arms')}>
        {(arm, index) => <ArmFields {...arm} isControl={index === 0} scorers={scorers} />}
      </ListEditor>
      <Failure error={error} />
      <div class="row">
        <button class="primary" aria-disabled={busy}>
          Start experiment
        </button>
        <a class="button" href="#/experiments">
          Cancel
        </a>
      </div>
    </Form>
  );
}
