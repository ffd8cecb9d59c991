/** Starts real Ollama and llama.cpp servers on one small model, once for all of these tests. */
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { python, SMALL_MODEL } from '../support/python';

const COPY_MODEL = `
import shutil, sys, huggingface_hub
shutil.copytree(huggingface_hub.snapshot_download(sys.argv[1], allow_patterns=["model.safetensors", "*config.json", "tokenizer.json", "special_tokens_map.json"]), sys.argv[2])
`;

/** The template that Ollama picks for this model closes every turn. This one leaves a last reply open. */
const OPEN_TEMPLATE = `{{- range $i, $_ := .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}{{ if ne (len (slice $.Messages $i)) 1 }}<|im_end|>
{{ else if ne .Role "assistant" }}<|im_end|>
<|im_start|>assistant
{{ end }}{{ end }}`;

export default async function setUp(project) {
  const home = mkdtempSync(join(tmpdir(), 'stepvote-chat-'));
  const [ollamaHost, llamaHost] = [await freeAddress(), await freeAddress()];
  const env = {
    ...process.env,
    HOME: home,
    OLLAMA_HOST: ollamaHost,
    OLLAMA_MODELS: `${home}/models`,
    OLLAMA_NO_CLOUD: '1',
  };

  await python(COPY_MODEL, SMALL_MODEL, `${home}/weights`);
  const stopOllama = await start('ollama', ['serve'], env, `http://${ollamaHost}`);
  writeFileSync(
    `${home}/Modelfile`,
    'FROM ./weights\nPARAMETER num_ctx 2048\nPARAMETER num_thread 2\n',
  );
  await promisify(execFile)('ollama', ['create', 'smol'], { env, cwd: home });
  writeFileSync(`${home}/Modelfile`, `FROM smol\nTEMPLATE """${OPEN_TEMPLATE}"""\n`);
  await promisify(execFile)('ollama', ['create', 'smol-open'], { env, cwd: home });

  // llama.cpp reads the GGUF file that Ollama has just converted.
  const { layers } = JSON.parse(
    readFileSync(`${home}/models/manifests/registry.ollama.ai/library/smol/latest`, 'utf8'),
  );
  const blob = layers
    .find(({ mediaType }) => mediaType.endsWith('.model'))
    .digest.replace(':', '-');
  // conda-forge's build is four times as fast in float32, which loses nothing.
  const model = `${home}/smol.gguf`;
  await promisify(execFile)('llama-quantize', [`${home}/models/blobs/${blob}`, model, 'F32']);
  const args = [
    '-m',
    model,
    '--port',
    llamaHost.split(':')[1],
    '-np',
    '2',
    '-c',
    '8192',
    '-t',
    '2',
    '--chat-template-file',
    join(import.meta.dirname, 'with-tools.jinja'),
  ];
  const stopLlama = await start('llama-server', args, env, `http://${llamaHost}/health`);

  project.provide('chatServers', {
    'llama.cpp': `http://${llamaHost}/v1`,
    Ollama: `http://${ollamaHost}/v1`,
  });
  return async () => {
    await Promise.all([stopOllama(), stopLlama()]);
    rmSync(home, { recursive: true });
  };
}

async function start(command: string, args: string[], env: NodeJS.ProcessEnv, health: string) {
  const child = spawn(command, args, { env, stdio: 'ignore' });
  await once(child, 'spawn');
  process.once('exit', () => child.kill());
  for (
    let tries = 0;
    !(await fetch(health).then(
      ({ ok }) => ok,
      () => false,
    ));
    tries++
  ) {
    if (tries === 600 || child.exitCode !== null) throw new Error(`${command} did not start`);
    await sleep(200);
  }
  return () => (child.kill(), once(child, 'exit'));
}

async function freeAddress() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return `127.0.0.1:${port}`;
}
