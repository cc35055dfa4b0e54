// What the console reads of the API's answers. /api/openapi.json describes them in full.

type ApiText = string | { base64: string };

/** A destination, or a durable subscription. */
type Target = { destination?: string; subscription?: string; client_id?: string };

type List<Row> = { items: Row[]; total: number; time: number; warnings?: string[] };

type Identity = { user: string; monitor: boolean; version: string; member?: string };

type Counts = Record<
  "depth" | "in_flight" | "delayed" | "consumers" | "oldest_age" | "sent" | "acknowledged" | "redelivered" | "dead_lettered" | "expired",
  number
>;

type Summary = Counts & {
  connections: number;
  alerts: number;
  backends: { name: string; up: boolean; error?: string }[];
  time: number;
  warnings?: string[];
};

type Backlog = Counts & { name: string; paused: boolean; alert: boolean; estimated?: boolean; holds_dead_letters?: boolean };

type Destination = Backlog & { backend: string };

type Subscription = Backlog & { client_id?: string; topic: string; selector?: string; durable: boolean; shared: boolean; queue?: string };

type Consumer = {
  connection: string;
  user?: string;
  client_id?: string;
  address?: string;
  subscription?: string;
  selector?: string;
  exclusive?: boolean;
  in_flight: number;
  prefetch: number;
  stands_by?: string;
};

type Detail = {
  destination: Destination;
  consumers: Consumer[];
  subscriptions: Subscription[];
  dead_letter: string;
  time: number;
  warnings?: string[];
};

type Connection = { id: string; protocol: string; address: string; user?: string; client_id?: string; since: number; consumers: number; member?: string };

type Bridge = { name: string; from: string; to: string; state: string; since: number; moved: number; dead_lettered: number; error?: string; error_time?: number; member?: string };

type Member = { name: string; self: boolean; reachable: boolean };

type Message = {
  id?: ApiText;
  destination?: string;
  correlation_id?: ApiText;
  reply_to?: ApiText;
  type?: ApiText;
  content_type?: ApiText;
  persistent?: boolean;
  priority?: number;
  timestamp?: number;
  expiration?: number;
  delivery_time?: number;
  properties?: { name: ApiText; type?: string; value?: ApiText }[];
  body_kind?: string;
  body?: ApiText;
  body_size?: number;
  truncated?: boolean;
  deliveries?: number;
  failures?: number;
  retry_at?: number;
  state?: string;
};

type Messages = { messages: Message[]; next?: string };

type Term = { text: string; depth: number; result: string; seen?: { name: string; type: string; value: string }[]; hint?: string };

type Explanation = { selector: string; examined: number; matched: number; notes?: string[]; messages: { terms: Term[] }[] };

type Progress = { total: number; skipped?: number; skip_reason?: string; done?: boolean; error?: string };

type Failure = { error: string; suggestion?: string; position?: number };
