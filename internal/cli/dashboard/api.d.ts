// What the server sends. Each type mirrors the Go type of the same name, in this package or in why, leaderboard or archreport.

export type Verdict = "Healthy" | "Completed" | "Waiting" | "Degraded" | "Stuck" | "Failed" | "Unknown";

export interface Problem {
  /** The last three are found by the page itself. */
  state: "loading" | "missing" | "forbidden" | "unauthorized" | "notInstalled" | "disconnected" | "deleted" | "stopped" | "restarted";
  message: string;
}

export interface Settings { context: string; namespace: string }

export interface Ref { kind: string; name: string }

export interface Answer extends Ref {
  namespace: string;
  verdict: Verdict;
  reason?: string;
  summary: string;
  path?: Ref[];
  details?: string[];
  log?: string[];
  fix?: string;
  command?: string;
  unchecked?: string[];
}

export interface Item extends Answer { created: string; owner?: Ref; alike?: number }

export interface Tally { kind: string; counts: Partial<Record<Verdict, number>>; problem?: Problem }

export interface OverviewPage { tallies: Tally[]; attention: Item[]; more: number; active: Item[] }

export interface ExperimentRow {
  namespace: string;
  name: string;
  state: string;
  summary: string;
  algorithm: string;
  metric: string;
  best: number | null;
  ended: number;
  budget: number;
  created: string;
}

export interface Importance { trials: number; shares?: { parameter: string; share: number }[]; unknown?: string }

export interface SheetParameter { name: string; range?: number[]; list?: string[]; log?: boolean; whole?: boolean }

export interface SheetTrial {
  name: string;
  number: number;
  rank: number;
  state: string;
  notes?: string[];
  ended: boolean;
  start?: string;
  end?: string;
  metrics: (number | null)[];
  parameters: string[];
  curves: string[];
}

export interface Sheet {
  name: string;
  namespace: string;
  state: string;
  message: string;
  algorithm: string;
  budget: number;
  maximize: boolean;
  goal: number | null;
  metrics: { name: string; strategy: string }[];
  parameters: SheetParameter[];
  trials: SheetTrial[];
  selected: number[] | null;
  importance: Importance | null;
}

export interface SparkRow extends Ref {
  namespace: string;
  state: string;
  verdict: Verdict;
  summary?: string;
  created: string;
  start?: string;
  end?: string;
  executors: number;
  running: number;
  cores: number;
  seconds: number;
  since?: string;
}

export interface SparkPage { rows: SparkRow[]; notes: string[] }

export interface Attempt { startTime?: string; endTime?: string; exitCode?: number; reason?: string; cause?: string }

export interface Executor { name: string; state: string; node?: string; summary?: string }

export interface SparkDetails extends SparkRow {
  attempts?: Attempt[];
  executorPods?: Executor[];
  ui?: string;
  history?: string;
  schedule?: string;
  runs?: SparkRow[];
}

export interface LogSource { pod?: string; uid?: string; container?: string; restarts: number; running: boolean; absent?: string; kept?: string }

export interface ClusterEvent { time: string; object: Ref; type: string; reason: string; message: string }

export interface ObjectPage {
  answer: Answer;
  parent?: Ref;
  events: ClusterEvent[];
  eventsGap?: string;
  manifest: string;
  commands: { purpose: string; line: string }[];
  sheet?: Sheet;
  spark?: SparkDetails;
  log?: LogSource;
}

export interface Total { workloads: number; cpu: number }

export interface Workload extends Ref {
  namespace: string;
  status: "ready" | "blocked" | "unknown";
  architectures: string[] | null;
  pods: number | null;
  cpu: number | null;
  blockedBy: string[];
  unknownImages: { image: string; reason: string }[];
  arm32Images?: string[];
  pinned: boolean;
  problem?: string;
}

export interface Blocker { image: string; architectures: string[]; frees: Total; blocks: Total }

export interface ArchitecturesPage {
  arch: string;
  summary: Record<Workload["status"], Total>;
  workloads: Workload[];
  blockers: Blocker[];
  warnings?: string[];
  made: string;
  command: string;
}
