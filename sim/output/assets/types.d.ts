// What the program gives its pages. Times are seconds from the start of the run, and null is "there is none".

// sim/output/page/chart_json.c

type Scale = "number" | "count" | "share" | "bytes" | "seconds";
type Span = [number, number];
type Values = (number | null)[];

interface Series {
  label: string | null;
  tone: string;
  stroke: "line" | "thin" | "dashed" | "area";
  step_s: number;
  values: Values;
}
interface Axis {
  logarithmic: boolean;
  low: number;
  high: number;
  marks: { value: number; label: string }[];
}
interface Band {
  from_s: number;
  to_s: number;
  low: number;
  target: number;
  high: number;
}
interface Chart {
  title: string;
  scale: Scale;
  axis: Axis;
  series: Series[];
  bands: Band[];
  limit: number | null;
}
interface Column {
  title: string | null;
  span_s: Span;
  shaded_s: Span;
  charts: Chart[];
}

// sim/output/page/playback_json.c

type PodStatus =
  "pending" | "creating" | "starting" | "probing" | "ready" | "unready" | "down" | "terminating" | "gone";
interface PodChange {
  t: number;
  pod: number;
  status: PodStatus;
  node: string | null;
  cpu_milli: number;
}
interface NodeChange {
  t: number;
  node: string;
  status: "booting" | "ready" | "down" | "gone";
}
interface Relay {
  t: number;
  value: number | null;
  taken_s: number | null;
}
interface Samples {
  metric: string;
  scale: Scale;
  true_values: Values;
  scrapes: Relay[];
  reads: Relay[];
}
interface Decision {
  t: number;
  title: string;
  steps: [label: string, text: string][];
}
interface Episode {
  start_s: number;
  lag_s: number;
  total: string;
  title: string;
  stages: { name: string; label: string; seconds: number; text: string }[];
}
interface Service {
  name: string;
  is_workload: boolean;
  summary: string;
  fails: boolean;
  calls: string[];
}
interface Playback {
  workload: string;
  duration_s: number;
  until_s: number;
  step_s: number;
  charts: Chart[];
  traffic: { is_queue: boolean; rps: Values; backlog: Values; failed_rps: Values };
  pods: PodChange[];
  nodes: NodeChange[] | null;
  samples: Samples | null;
  events: { t: number; text: string }[];
  decisions: Decision[];
  thinned: boolean;
  lags: Episode[] | null;
  surpluses: Episode[] | null;
  services: Service[] | null;
  assumptions: string[];
}

// sim/learn/lesson_page.c and figure_runs.c

interface LessonControl {
  label: string;
  path: string;
  choices: { value: string; label: string }[];
  start: number;
}
interface Step {
  zoom_s: Span;
  controls: LessonControl[];
  /** A packed LessonRun for each position of the controls, of which the first is the highest digit. */
  runs: string[];
}
interface LessonRun {
  outcome: string;
  playback: Playback;
}
interface Guess {
  question: string;
  choices: string[];
  right: number;
}
interface LessonData {
  name: string;
  playground: string | null;
  terms: Record<string, string>;
  guess: Guess | null;
  steps: Step[];
}

// sim/serve/

interface PlaygroundData {
  files: string | null;
  index: string;
  lessons: { name: string; title: string }[];
  engine: string;
}
interface RunRequest {
  lesson?: string;
  step?: number;
  /** Ids of dropped files. */
  manifests: string[];
  trace?: string;
  workload?: string;
  engine?: string;
  /** Each PATH=VALUE. */
  settings: string[];
  at_s?: number;
  all_fixes?: boolean;
}
interface Control {
  group: string;
  label: string;
  path: string;
  suffix: string;
  unit: string;
  min: number;
  max: number;
  step: number;
  value: number | null;
  written: number | null;
}
interface Answer {
  word: string;
  verdict: string;
  setting: string;
  stats: Record<string, string>;
  expectations: { subject: string; value: string; limit: string; outcome: "met" | "missed" | "unknown" }[];
  workloads: string[];
  controls: Control[];
  playback: Playback;
  yaml: string;
  command: string;
  command_note: string;
}
interface Finding {
  code: string;
  level: string;
  workload: string | null;
  message: string;
  follows: string | null;
  fix: string | null;
  settings: string[];
  tried: string | null;
  /** It has a fix that was not run. */
  untried: boolean;
}
interface Advice {
  not_modelled: string[];
  findings: Finding[];
}

// The part of dygraphs that is used. A build may lack it.

declare class Dygraph {
  static PLUGINS: unknown[];
  static Plugins: Record<string, unknown>;
  static defaultInteractionModel: Record<string, unknown>;
  constructor(parent: HTMLElement, rows: Values[], options: object);
  updateOptions(options: object): void;
  destroy(): void;
  getArea(): { x: number; y: number; w: number; h: number };
  toDomXCoord(value: number): number;
  toDomYCoord(value: number): number;
  toDataXCoord(pixel: number): number;
}
