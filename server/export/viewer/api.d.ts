// The fields that the page reads of the messages in proto/canon/v1, in their JSON form. An int64 is a string.

interface SourceLocation {
  file: string;
  line: number;
  column: number;
  text: string;
  name: string;
}

interface Diagnostic {
  severity: string;
  location?: SourceLocation;
  message: string;
  notes: Diagnostic[];
  sourceLine?: string;
}

interface Counterexample {
  function: string;
  inputs: string[];
  what: string;
  before: string;
  after: string;
}

interface Check {
  verdict: string;
  gap: string;
  opsWithoutSemantics: string[];
  counterexample?: Counterexample;
}

interface CheckSummary {
  verdicts?: {proved: string, tested: string, refuted: string, notChecked: string};
  missingSemantics: {op: string, steps: string}[];
}

interface Recovery {
  cause: string;
  detail: string;
  kind: string;
  pattern: string;
  op: string;
  location?: SourceLocation;
  afterStep: string;
  scope: string;
  pass: string;
  counterexample?: Counterexample;
}

interface RunInfo {
  runId?: string;
  time?: string;
  inputName: string;
  labels: Record<string, string>;
  config?: Record<string, unknown>;
  outcome: string;
  summary?: {stoppedBy: string, steps: string, recoveries: string, checks?: CheckSummary};
  mlirVersion: string;
  passPipeline: string;
}

interface GetRunResponse {
  run: RunInfo;
  diagnostics: Diagnostic[];
  recoveries: Recovery[];
  profile: {pattern: string, attempts: string, successes: string, time?: string}[];
  passProfile: {pass: string, runs: string, time?: string}[];
}

interface ListRunsResponse {
  runs: RunInfo[];
  nextPageToken: string;
}

interface ApiStep {
  number: number;
  kind: string;
  pattern: string;
  pass: string;
  root: {name: string};
}

interface DiffSide {
  run: RunInfo;
  nextStep?: ApiStep;
  patterns: {pattern: string, steps: string}[];
}

interface DiffRunsResponse {
  first: DiffSide;
  second: DiffSide;
  sameInput: boolean;
  sameOutput: boolean;
  commonSteps: number;
}

interface BuildSide {
  runId: string;
  outcome: string;
  nextStep?: ApiStep;
}

interface FileDifference {
  file: string;
  difference: string;
  base?: BuildSide;
  new?: BuildSide;
  commonSteps: number;
  pattern: string;
}

interface CompareBuildsResponse {
  files: FileDifference[];
  nextPageToken: string;
  commonFiles: string;
  patterns: {
    pattern: string, baseSteps: string, newSteps: string, baseTime?: string, newTime?: string, slower: boolean,
  }[];
  passes: {pass: string, baseTime?: string, newTime?: string}[];
}

// TypeScript 4.8 does not know these two yet.
declare class DecompressionStream extends TransformStream<Uint8Array, Uint8Array> {
  constructor(format: 'gzip');
}
interface AbortSignal {
  throwIfAborted(): void;
}
