export const jobsRoute = "/plugins/cron/jobs";

export interface Run {
  id: string;
  dueAt: string;
  times: number;
  outcome: "running" | "done" | "failed" | "stopped" | "missed";
  note: string;
  cost: number;
}

export interface Job {
  id: string;
  kind: "schedule" | "webhook" | "wakeup";
  name: string;
  prompt: string;
  schedule?: string;
  url?: string;
  secret?: string;
  maxLate?: string;
  budget: number;
  spent: number;
  notify: boolean;
  paused?: string;
  dueAt?: string;
  lastRun?: Run;
  conversationId?: string;
  yolo: boolean;
  acceptEdits: boolean;
}
