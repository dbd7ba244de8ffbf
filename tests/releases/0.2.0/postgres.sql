-- Dumped from database version 15.18 (Debian 15.18-0+deb12u1)
-- Dumped by pg_dump version 15.18 (Debian 15.18-0+deb12u1)

CREATE TABLE public.acts (
    number integer NOT NULL,
    runbook character varying(100) NOT NULL,
    kind character varying(16) NOT NULL,
    version character varying(64) NOT NULL,
    source character varying(64) NOT NULL,
    based_on character varying(64),
    actor text NOT NULL,
    note text NOT NULL,
    at timestamp without time zone NOT NULL
);

CREATE SEQUENCE public.acts_number_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;

ALTER SEQUENCE public.acts_number_seq OWNED BY public.acts.number;

CREATE TABLE public.addresses (
    source character varying(16) NOT NULL,
    url text NOT NULL
);

CREATE TABLE public.alembic_version (
    version_num character varying(32) NOT NULL
);

CREATE TABLE public.alert_runs (
    alert integer NOT NULL,
    runbook character varying(100) NOT NULL,
    run_id character varying(32) NOT NULL,
    look_at timestamp without time zone
);

CREATE TABLE public.alerts (
    number integer NOT NULL,
    fingerprint character varying(32) NOT NULL,
    starts_at timestamp without time zone NOT NULL,
    labels text NOT NULL,
    source character varying(16) NOT NULL,
    first_seen timestamp without time zone NOT NULL,
    last_seen timestamp without time zone NOT NULL,
    times_seen integer NOT NULL,
    resolved_at timestamp without time zone,
    problem text,
    origin character varying(32)
);

CREATE SEQUENCE public.alerts_number_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;

ALTER SEQUENCE public.alerts_number_seq OWNED BY public.alerts.number;

CREATE TABLE public.answers (
    key character varying(64) NOT NULL,
    token character varying(32) NOT NULL,
    started_at timestamp without time zone NOT NULL,
    body text
);

CREATE TABLE public.changes (
    number integer NOT NULL,
    runbook character varying(100) NOT NULL,
    kind character varying(32) NOT NULL,
    subject character varying(32) NOT NULL,
    actor text NOT NULL,
    note text NOT NULL,
    at timestamp without time zone NOT NULL
);

CREATE SEQUENCE public.changes_number_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;

ALTER SEQUENCE public.changes_number_seq OWNED BY public.changes.number;

CREATE TABLE public.copies (
    place character varying(64) NOT NULL,
    source character varying(64) NOT NULL,
    changed_at timestamp without time zone NOT NULL
);

CREATE TABLE public.deliveries (
    number integer NOT NULL,
    id character varying(32) NOT NULL,
    destination character varying(32) NOT NULL,
    destination_name character varying(100) NOT NULL,
    run character varying(32),
    runbook character varying(100) NOT NULL,
    event character varying(16) NOT NULL,
    state character varying(16) NOT NULL,
    attempts integer NOT NULL,
    error text,
    created_at timestamp without time zone NOT NULL,
    due_at timestamp without time zone NOT NULL,
    finished_at timestamp without time zone,
    body text NOT NULL,
    incident character varying(32)
);

CREATE SEQUENCE public.deliveries_number_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;

ALTER SEQUENCE public.deliveries_number_seq OWNED BY public.deliveries.number;

CREATE TABLE public.destinations (
    id character varying(32) NOT NULL,
    name character varying(100) NOT NULL,
    body text NOT NULL,
    sealed text
);

CREATE TABLE public.facts (
    run_id character varying(32) NOT NULL,
    name text NOT NULL,
    body text NOT NULL
);

CREATE TABLE public.feedback (
    number integer NOT NULL,
    run_id character varying(32) NOT NULL,
    key text NOT NULL,
    kind character varying(16) NOT NULL,
    causes json NOT NULL,
    note text NOT NULL,
    actor text NOT NULL,
    at timestamp without time zone NOT NULL
);

CREATE SEQUENCE public.feedback_number_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;

ALTER SEQUENCE public.feedback_number_seq OWNED BY public.feedback.number;

CREATE TABLE public.heartbeats (
    process character varying(32) NOT NULL,
    role character varying(16) NOT NULL,
    seen_at timestamp without time zone NOT NULL
);

CREATE TABLE public.incident_events (
    number integer NOT NULL,
    incident character varying(32) NOT NULL,
    body text NOT NULL
);

CREATE SEQUENCE public.incident_events_number_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;

ALTER SEQUENCE public.incident_events_number_seq OWNED BY public.incident_events.number;

CREATE TABLE public.incident_marks (
    mark character varying(32) NOT NULL,
    incident character varying(32) NOT NULL
);

CREATE TABLE public.incidents (
    number integer NOT NULL,
    id character varying(32) NOT NULL,
    runbook character varying(100) NOT NULL,
    head character varying(32) NOT NULL,
    is_open boolean NOT NULL,
    is_followed boolean NOT NULL,
    start timestamp without time zone NOT NULL,
    until timestamp without time zone NOT NULL,
    due_at timestamp without time zone,
    body text NOT NULL
);

CREATE SEQUENCE public.incidents_number_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;

ALTER SEQUENCE public.incidents_number_seq OWNED BY public.incidents.number;

CREATE TABLE public.jobs (
    run_id character varying(32) NOT NULL,
    "window" character varying(80) NOT NULL,
    draft boolean NOT NULL,
    ready_at timestamp without time zone NOT NULL,
    token character varying(32),
    attempts integer NOT NULL,
    retries integer NOT NULL,
    usage text NOT NULL,
    turn timestamp without time zone
);

CREATE TABLE public.key_states (
    id character varying(64) NOT NULL,
    runbook character varying(100) NOT NULL,
    open boolean NOT NULL,
    seen_at timestamp without time zone NOT NULL,
    body text NOT NULL
);

CREATE TABLE public.lags (
    id character varying(64) NOT NULL,
    body text NOT NULL
);

CREATE TABLE public.lanes (
    id character varying(64) NOT NULL,
    holder character varying(32) NOT NULL,
    free_at timestamp without time zone NOT NULL
);

CREATE TABLE public.reports (
    number integer NOT NULL,
    id character varying(32) NOT NULL,
    created_at timestamp without time zone NOT NULL,
    body text NOT NULL
);

CREATE SEQUENCE public.reports_number_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;

ALTER SEQUENCE public.reports_number_seq OWNED BY public.reports.number;

CREATE TABLE public.results (
    run_id character varying(32) NOT NULL,
    body text NOT NULL
);

CREATE TABLE public.runbook_states (
    runbook character varying(100) NOT NULL,
    body text NOT NULL
);

CREATE TABLE public.runs (
    number integer NOT NULL,
    id character varying(32) NOT NULL,
    runbook character varying(100) NOT NULL,
    version character varying(64) NOT NULL,
    request text NOT NULL,
    state character varying(16) NOT NULL,
    status character varying(16),
    key_count integer,
    unexplained_count integer,
    created_at timestamp without time zone NOT NULL,
    finished_at timestamp without time zone,
    trigger character varying(16) NOT NULL,
    actor text NOT NULL,
    schedule_id character varying(32),
    slot timestamp without time zone,
    due_at timestamp without time zone,
    variant text
);

CREATE SEQUENCE public.runs_number_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;

ALTER SEQUENCE public.runs_number_seq OWNED BY public.runs.number;

CREATE TABLE public.schedules (
    id character varying(32) NOT NULL,
    definition text NOT NULL,
    next_slot timestamp without time zone,
    missed integer NOT NULL,
    error text NOT NULL,
    actor text NOT NULL,
    created_at timestamp without time zone NOT NULL,
    updated_at timestamp without time zone NOT NULL,
    kind character varying(16) DEFAULT 'run'::character varying NOT NULL,
    leased_until timestamp without time zone,
    done_at timestamp without time zone
);

CREATE TABLE public.sessions (
    digest character varying(64) NOT NULL,
    credential character varying(64) NOT NULL,
    expires_at timestamp without time zone NOT NULL
);

CREATE TABLE public.silences (
    id character varying(32) NOT NULL,
    until timestamp without time zone NOT NULL,
    body text NOT NULL
);

CREATE TABLE public.sources (
    source character varying(64) NOT NULL,
    text text NOT NULL
);

CREATE TABLE public.steps (
    run_id character varying(32) NOT NULL,
    number integer NOT NULL,
    body text NOT NULL
);

CREATE TABLE public.threads (
    id character varying(32) NOT NULL,
    owner text NOT NULL,
    label text,
    title text NOT NULL,
    forked_from character varying(32),
    summary text NOT NULL,
    summarised integer NOT NULL,
    updated_at timestamp without time zone NOT NULL
);

CREATE TABLE public.tokens (
    id character varying(16) NOT NULL,
    name character varying(32) NOT NULL,
    role character varying(16) NOT NULL,
    digest character varying(64) NOT NULL,
    created_by text NOT NULL,
    created_at timestamp without time zone NOT NULL,
    expires_at timestamp without time zone,
    used_at timestamp without time zone,
    revoked_by text,
    revoked_at timestamp without time zone
);

CREATE TABLE public.turns (
    thread_id character varying(32) NOT NULL,
    number integer NOT NULL,
    question text NOT NULL,
    answer text NOT NULL,
    kind character varying(16) NOT NULL,
    run character varying(32),
    approval character varying(16),
    memory text NOT NULL,
    at timestamp without time zone NOT NULL
);

CREATE TABLE public.versions (
    version character varying(64) NOT NULL,
    runbook character varying(100) NOT NULL,
    content text NOT NULL,
    created_at timestamp without time zone NOT NULL
);

CREATE TABLE public.windows (
    run_id character varying(32) NOT NULL,
    start timestamp without time zone NOT NULL,
    body text NOT NULL
);

ALTER TABLE ONLY public.acts ALTER COLUMN number SET DEFAULT nextval('public.acts_number_seq'::regclass);

ALTER TABLE ONLY public.alerts ALTER COLUMN number SET DEFAULT nextval('public.alerts_number_seq'::regclass);

ALTER TABLE ONLY public.changes ALTER COLUMN number SET DEFAULT nextval('public.changes_number_seq'::regclass);

ALTER TABLE ONLY public.deliveries ALTER COLUMN number SET DEFAULT nextval('public.deliveries_number_seq'::regclass);

ALTER TABLE ONLY public.feedback ALTER COLUMN number SET DEFAULT nextval('public.feedback_number_seq'::regclass);

ALTER TABLE ONLY public.incident_events ALTER COLUMN number SET DEFAULT nextval('public.incident_events_number_seq'::regclass);

ALTER TABLE ONLY public.incidents ALTER COLUMN number SET DEFAULT nextval('public.incidents_number_seq'::regclass);

ALTER TABLE ONLY public.reports ALTER COLUMN number SET DEFAULT nextval('public.reports_number_seq'::regclass);

ALTER TABLE ONLY public.runs ALTER COLUMN number SET DEFAULT nextval('public.runs_number_seq'::regclass);

INSERT INTO public.acts VALUES (1, '域名', 'file', 'eb174a05dee992d2', 'eb174a05dee992d2', NULL, 'runbooks/chinese.md', '', '2026-12-31 16:30:50.875745');
INSERT INTO public.acts VALUES (2, 'drop', 'file', '6c9fc665c6210746', '6c9fc665c6210746', NULL, 'runbooks/drop.md', '', '2026-12-31 16:30:50.921595');
INSERT INTO public.acts VALUES (3, 'drop@on-call', 'save', '685ee2c7d4d3aaa3', '685ee2c7d4d3aaa3', NULL, 'on-call', '', '2026-12-31 16:30:52.467665');

INSERT INTO public.addresses VALUES ('browser', 'https://whyset.example.test');
INSERT INTO public.addresses VALUES ('admin', 'http://testserver');

INSERT INTO public.alembic_version VALUES ('0003');

INSERT INTO public.alert_runs VALUES (1, '域名', 'af88c8ddb970', '2026-12-31 17:30:53.926144');

INSERT INTO public.alerts VALUES (1, '1fb3db9e828df896bd7694114f668d38', '2026-03-01 08:10:00', '{"alertname": "Errors", "whyset_id": "1"}', 'poll', '2026-03-01 08:10:30', '2026-03-01 08:10:30', 1, NULL, NULL, 'd165f771ee1544c225decc56d9e2499f');

INSERT INTO public.answers VALUES ('9d483829f85d42351ee0746c14ce03dd748be7de6063a3be52b114f82c6482af', 'e742fd04478807b5fa623252b40c1ded', '2026-12-31 16:30:54.436513', '{"columns": ["domain", "pop"], "rows": [], "truncated": false, "types": ["String", "String"]}');

INSERT INTO public.changes VALUES (1, 'drop', 'create_silence', '5ef3af3d5ecb', 'on-call', '{"until":"2026-12-31T18:30:52.480442Z","actor":"on-call","runbook":"drop","keys":["gd-1"],"causes":["Planned work"],"note":"CHG-1","created_at":"2026-12-31T16:30:52.538777Z","id":"5ef3af3d5ecb"}', '2026-12-31 16:30:52.544726');
INSERT INTO public.changes VALUES (2, 'drop', 'create_schedule', 'e66e44ebefb3', 'on-call', '{"kind":"run","runbook":"drop","sql":null,"language":null,"destinations":[],"name":"","cron":null,"every":"10m","timezone":"UTC","window":null,"delay":null,"where":{},"exclude":{},"params":{},"missed":"latest","enabled":true}', '2026-12-31 16:30:52.567144');
INSERT INTO public.changes VALUES (3, '', 'create_schedule', '68c512617ec0', 'on-call', '{"kind":"poll","runbook":"","sql":"SELECT id, started_at, ended_at, alertname FROM alarms","language":null,"destinations":[],"name":"","cron":null,"every":"10m","timezone":"UTC","window":null,"delay":null,"where":{},"exclude":{},"params":{},"missed":"latest","enabled":true}', '2026-12-31 16:30:53.67737');

INSERT INTO public.copies VALUES ('d905a156f518e13cc48f113704489326d239cc5edae8b3b28d1a9ed927ea990b', 'eb174a05dee992d2', '2026-12-31 16:30:50.880022');
INSERT INTO public.copies VALUES ('1b9feb9c14e90c8e7f5b718b732b7bcbc6c5cb900dbaa0620dee000cf1c3046f', '6c9fc665c6210746', '2026-12-31 16:30:50.923515');

INSERT INTO public.deliveries VALUES (1, 'ee2ac8b9da93319a3d693bbb477a6408', '404f8681c04f', 'webhook', 'daed1f4b2a4d', 'drop', 'changed', 'sent', 1, NULL, '2026-12-31 16:30:53.282884', '2026-12-31 16:31:11.11981', '2026-12-31 16:30:56.236691', '{"event":"changed","runbook":"drop","run":"daed1f4b2a4d","status":"diagnosed","language":"en","key":"pop","start":"2026-03-01T08:00:00Z","end":"2026-03-01T08:10:00Z","where":{},"exclude":{},"causes":[{"cause":"Packet loss","owner":"Network","action":"Call the carrier","keys":["fj-1","fj-2"]}],"possible":{},"no_longer":{},"recovered":[],"resolved":[],"flapping":[],"not_reproduced":[],"since_cleared":[],"leads":[],"unchanged":0,"unknown":{},"incomplete":null,"failure":null,"failing_since":null,"working_again":false,"no_data":{},"unwatched":[],"widened":[],"incident":"ae242e170a86","incidents":[{"id":"ae242e170a86","change":"opened","cause":"Packet loss","culprit":{"province":"福建"},"keys":["fj-1","fj-2"],"key_count":2,"start":"2026-03-01T08:00:00Z","end":null,"impact":null,"impact_unit":"","figures":["fj-1: 2026-03-01 08:00:00+00:00","Loss.pct 8 > 5 (loss_pct)","2 of 2 POPs of 福建 in Alerting, 2 ≥ 2","Loss: 8"],"owner":"Network","action":"Call the carrier","taken_by":null,"corrections":[],"together":[]}],"period":null}', 'ae242e170a86');
INSERT INTO public.deliveries VALUES (3, 'f0681efaa127eb5d60aa6c9a090897d7', '404f8681c04f', 'webhook', 'daed1f4b2a4d', 'drop', 'changed', 'sent', 1, NULL, '2026-12-31 16:30:53.282884', '2026-12-31 16:31:11.274854', '2026-12-31 16:30:56.290658', '{"event":"changed","runbook":"drop","run":"daed1f4b2a4d","status":"diagnosed","language":"en","key":"pop","start":"2026-03-01T08:00:00Z","end":"2026-03-01T08:10:00Z","where":{},"exclude":{},"causes":[{"cause":"Needs manual review","owner":null,"action":null,"keys":["gd-2"]}],"possible":{},"no_longer":{},"recovered":[],"resolved":[],"flapping":[],"not_reproduced":[],"since_cleared":[],"leads":[{"where":{"signal":"traffic"},"keys":["gd-2"],"words":"traffic fell (traffic 30, expected 100, since 08:00:00 +0000)"}],"unchanged":0,"unknown":{},"incomplete":null,"failure":null,"failing_since":null,"working_again":false,"no_data":{},"unwatched":[],"widened":[],"incident":"24f4d1b1b740","incidents":[{"id":"24f4d1b1b740","change":"opened","cause":"Needs manual review","culprit":{},"keys":["gd-2"],"key_count":1,"start":"2026-03-01T08:00:00Z","end":null,"impact":null,"impact_unit":"","figures":["gd-2: 2026-03-01 08:00:00+00:00"],"owner":null,"action":null,"taken_by":null,"corrections":[],"together":[]}],"period":null}', '24f4d1b1b740');
INSERT INTO public.deliveries VALUES (2, 'fae7fbd4265c4a3bdfaef5905666266a', '404f8681c04f', 'webhook', 'daed1f4b2a4d', 'drop', 'changed', 'sent', 1, NULL, '2026-12-31 16:30:53.282884', '2026-12-31 16:31:11.250213', '2026-12-31 16:30:56.264712', '{"event":"changed","runbook":"drop","run":"daed1f4b2a4d","status":"diagnosed","language":"en","key":"pop","start":"2026-03-01T08:00:00Z","end":"2026-03-01T08:10:00Z","where":{},"exclude":{},"causes":[{"cause":"Backbone fault","owner":null,"action":null,"keys":["fj-2"]}],"possible":{},"no_longer":{},"recovered":[],"resolved":[],"flapping":[],"not_reproduced":[],"since_cleared":[],"leads":[],"unchanged":0,"unknown":{},"incomplete":null,"failure":null,"failing_since":null,"working_again":false,"no_data":{},"unwatched":[],"widened":[],"incident":"ffc7b7f9cb14","incidents":[{"id":"ffc7b7f9cb14","change":"opened","cause":"Backbone fault","culprit":{"parent":"fj-1"},"keys":["fj-2"],"key_count":1,"start":"2026-03-01T08:00:00Z","end":null,"impact":null,"impact_unit":"","figures":["fj-2: 2026-03-01 08:00:00+00:00","2 of 3 hold: (parent ∈ Alerting), (max(Loss.pct) > 2 * 3)","parent fj-1 ∈ Alerting","max(Loss.pct) 8 > 6 (2 * 3)","Loss: 8"],"owner":null,"action":null,"taken_by":null,"corrections":[],"together":[]}],"period":null}', 'ffc7b7f9cb14');

INSERT INTO public.destinations VALUES ('404f8681c04f', 'webhook', '{"name":"webhook","kind":"webhook","url":"","secret":null,"runbooks":["drop"],"owners":[],"default":false,"every_run":false,"enabled":true,"id":"404f8681c04f","signed":true}', 'gAAAAABrNoNA3BASEYarp0EduSbf01Va2wmyIUNdg5whtCxSUmPlaTxQt5Vwe0pJzymVHAYWJJibTa4ZmTO4H0-fGWrk_VkraYZjvHwnX5Ro535xyuMBphMqGsENYtIw-pk-lgDskxeyqG93lUx6OcjkfQRRwMWSbA==');

INSERT INTO public.facts VALUES ('daed1f4b2a4d', 'Alerting', '{"state":"fetched","rows":{"gd-1":"2026-03-01 08:00:00+00:00","fj-1":"2026-03-01 08:00:00+00:00","fj-2":"2026-03-01 08:00:00+00:00","gd-2":"2026-03-01 08:00:00+00:00"},"covered":null,"reason":"","sql":"SELECT pop, min(ts) AS since FROM metrics\nWHERE ts >= {start:DateTime(''UTC'')} AND ts < {end:DateTime(''UTC'')} AND traffic < {floor:Float64} GROUP BY pop","sql_by":null,"needs_sql":false,"incomplete":"","no_data":{},"doubtful":[],"fields":{"since":"time"},"records":{"gd-1":[[1772352000]],"fj-1":[[1772352000]],"fj-2":[[1772352000]],"gd-2":[[1772352000]]},"is_whole":false,"unfiltered":null,"params":{"floor":70}}');
INSERT INTO public.facts VALUES ('daed1f4b2a4d', 'parent', '{"state":"fetched","rows":{"fj-1":"bj-1","fj-2":"fj-1","gd-1":"bj-1","gd-2":"bj-1","bj-1":""},"covered":null,"reason":"","sql":"SELECT pop, parent FROM pops","sql_by":null,"needs_sql":false,"incomplete":"","no_data":{},"doubtful":[],"fields":{},"records":null,"is_whole":true,"unfiltered":null,"params":{}}');
INSERT INTO public.facts VALUES ('daed1f4b2a4d', 'province', '{"state":"fetched","rows":{"gd-2":"广东","bj-1":"北京","fj-1":"福建","gd-1":"广东","fj-2":"福建"},"covered":["gd-2","bj-1","fj-1","gd-1","fj-2"],"reason":"The dimensions query has no row for the key.","sql":"SELECT pop, isp, province FROM pops","sql_by":null,"needs_sql":false,"incomplete":"","no_data":{},"doubtful":[],"fields":{},"records":null,"is_whole":true,"unfiltered":null,"params":{}}');
INSERT INTO public.facts VALUES ('daed1f4b2a4d', 'Loss', '{"state":"fetched","rows":{"gd-1":"0","fj-1":"8","fj-2":"8","gd-2":"0"},"covered":["gd-2","fj-2","fj-1","gd-1"],"reason":"","sql":"SELECT pop, max(loss) AS pct FROM metrics WHERE (ts >= {start:DateTime(''UTC'')} AND ts < {end:DateTime(''UTC'')}) GROUP BY pop","sql_by":null,"needs_sql":false,"incomplete":"","no_data":{},"doubtful":[],"fields":{"pct":"number"},"records":{"gd-1":[[0]],"fj-1":[[8]],"fj-2":[[8]],"gd-2":[[0]]},"is_whole":false,"unfiltered":null,"params":{}}');
INSERT INTO public.facts VALUES ('daed1f4b2a4d', 'Change', '{"state":"fetched","rows":{"gd-1":"CHG-1"},"covered":["gd-2","fj-2","fj-1","gd-1"],"reason":"","sql":"SELECT pop, ticket, at FROM tickets","sql_by":null,"needs_sql":false,"incomplete":"","no_data":{},"doubtful":[],"fields":{"ticket":"text","at":"time"},"records":{"gd-1":[["CHG-1",1772351700]]},"is_whole":false,"unfiltered":null,"params":{}}');
INSERT INTO public.facts VALUES ('af88c8ddb970', '告警', '{"state":"fetched","rows":{"shop.example.test / fj-2":""},"covered":null,"reason":"","sql":"SELECT DISTINCT ''shop.example.test'' AS domain, pop FROM metrics\nWHERE ts >= {start:DateTime(''UTC'')} AND ts < {end:DateTime(''UTC'')} AND traffic < 20","sql_by":null,"needs_sql":false,"incomplete":"","no_data":{},"doubtful":[],"fields":{},"records":null,"is_whole":false,"unfiltered":null,"params":{}}');
INSERT INTO public.facts VALUES ('af88c8ddb970', '时延', '{"state":"unknown","rows":{},"covered":null,"reason":"数据已停更或有缺口：probes 自 2026-03-01 07:39+00:00 之后没有数据。平时每 1 分钟就有数据。","sql":"SELECT pop, max(rtt) AS ms FROM probes WHERE ts >= {start:DateTime(''UTC'')} AND ts < {end:DateTime(''UTC'')} GROUP BY pop","sql_by":null,"needs_sql":false,"incomplete":"","no_data":{},"doubtful":[],"fields":{},"records":null,"is_whole":false,"unfiltered":null,"params":{}}');
INSERT INTO public.facts VALUES ('1af749723d0d', '告警', '{"state":"fetched","rows":{},"covered":null,"reason":"","sql":"SELECT DISTINCT ''shop.example.test'' AS domain, pop FROM metrics\nWHERE ts >= {start:DateTime(''UTC'')} AND ts < {end:DateTime(''UTC'')} AND traffic < 20","sql_by":null,"needs_sql":false,"incomplete":"","no_data":{},"doubtful":[],"fields":{},"records":null,"is_whole":false,"unfiltered":null,"params":{}}');
INSERT INTO public.facts VALUES ('1af749723d0d', '时延', '{"state":"skipped","rows":{},"covered":null,"reason":"","sql":null,"sql_by":null,"needs_sql":false,"incomplete":"","no_data":{},"doubtful":[],"fields":{},"records":null,"is_whole":false,"unfiltered":null,"params":{}}');
INSERT INTO public.facts VALUES ('e9c5dfeaa183', '告警', '{"state":"fetched","rows":{},"covered":null,"reason":"","sql":"SELECT DISTINCT ''shop.example.test'' AS domain, pop FROM metrics\nWHERE ts >= {start:DateTime(''UTC'')} AND ts < {end:DateTime(''UTC'')} AND traffic < 20","sql_by":null,"needs_sql":false,"incomplete":"","no_data":{},"doubtful":[],"fields":{},"records":null,"is_whole":false,"unfiltered":null,"params":{}}');
INSERT INTO public.facts VALUES ('e9c5dfeaa183', '时延', '{"state":"skipped","rows":{},"covered":null,"reason":"","sql":null,"sql_by":null,"needs_sql":false,"incomplete":"","no_data":{},"doubtful":[],"fields":{},"records":null,"is_whole":false,"unfiltered":null,"params":{}}');
INSERT INTO public.facts VALUES ('fa908fd3e6b1', '告警', '{"state":"unknown","rows":{},"covered":null,"reason":"数据已停更或有缺口：metrics 自 2026-03-01 08:59+00:00 之后没有数据。平时每 1 分钟就有数据。","sql":"SELECT DISTINCT ''shop.example.test'' AS domain, pop FROM metrics\nWHERE ts >= {start:DateTime(''UTC'')} AND ts < {end:DateTime(''UTC'')} AND traffic < 20","sql_by":null,"needs_sql":false,"incomplete":"","no_data":{},"doubtful":[],"fields":{},"records":null,"is_whole":false,"unfiltered":null,"params":{}}');
INSERT INTO public.facts VALUES ('fa908fd3e6b1', '时延', '{"state":"skipped","rows":{},"covered":null,"reason":"","sql":null,"sql_by":null,"needs_sql":false,"incomplete":"","no_data":{},"doubtful":[],"fields":{},"records":null,"is_whole":false,"unfiltered":null,"params":{}}');
INSERT INTO public.facts VALUES ('d4b00acb8021', 'Alerting', '{"state":"fetched","rows":{"fj-1":"2026-03-01 08:00:00+00:00","fj-2":"2026-03-01 08:00:00+00:00"},"covered":["fj-2","fj-1"],"reason":"The run''s filter leaves the key out.","sql":"SELECT pop, min(ts) AS since FROM metrics\nWHERE ts >= {start:DateTime(''UTC'')} AND ts < {end:DateTime(''UTC'')} AND traffic < {floor:Float64} GROUP BY pop","sql_by":null,"needs_sql":false,"incomplete":"","no_data":{},"doubtful":[],"fields":{"since":"time"},"records":{"fj-1":[[1772352000]],"fj-2":[[1772352000]]},"is_whole":false,"unfiltered":{"state":"fetched","rows":{"gd-1":"2026-03-01 08:00:00+00:00","fj-1":"2026-03-01 08:00:00+00:00","fj-2":"2026-03-01 08:00:00+00:00","gd-2":"2026-03-01 08:00:00+00:00"},"covered":null,"reason":"","sql":"SELECT pop, min(ts) AS since FROM metrics\nWHERE ts >= {start:DateTime(''UTC'')} AND ts < {end:DateTime(''UTC'')} AND traffic < {floor:Float64} GROUP BY pop","sql_by":null,"needs_sql":false,"incomplete":"","no_data":{},"doubtful":[],"fields":{"since":"time"},"records":{"gd-1":[[1772352000]],"fj-1":[[1772352000]],"fj-2":[[1772352000]],"gd-2":[[1772352000]]},"is_whole":false,"unfiltered":null,"params":{"floor":70}},"params":{"floor":70}}');
INSERT INTO public.facts VALUES ('d4b00acb8021', 'province', '{"state":"fetched","rows":{"gd-2":"广东","bj-1":"北京","fj-1":"福建","gd-1":"广东","fj-2":"福建"},"covered":["gd-2","bj-1","fj-1","gd-1","fj-2"],"reason":"The dimensions query has no row for the key.","sql":"SELECT pop, isp, province FROM pops","sql_by":null,"needs_sql":false,"incomplete":"","no_data":{},"doubtful":[],"fields":{},"records":null,"is_whole":true,"unfiltered":null,"params":{}}');
INSERT INTO public.facts VALUES ('d4b00acb8021', 'parent', '{"state":"fetched","rows":{"fj-1":"bj-1","fj-2":"fj-1","gd-1":"bj-1","gd-2":"bj-1","bj-1":""},"covered":null,"reason":"","sql":"SELECT pop, parent FROM pops","sql_by":null,"needs_sql":false,"incomplete":"","no_data":{},"doubtful":[],"fields":{},"records":null,"is_whole":true,"unfiltered":null,"params":{}}');
INSERT INTO public.facts VALUES ('d4b00acb8021', 'Change', '{"state":"fetched","rows":{},"covered":["fj-2","fj-1"],"reason":"","sql":"SELECT pop, ticket, at FROM tickets","sql_by":null,"needs_sql":false,"incomplete":"","no_data":{},"doubtful":[],"fields":{"ticket":"text","at":"time"},"records":{},"is_whole":false,"unfiltered":null,"params":{}}');
INSERT INTO public.facts VALUES ('d4b00acb8021', 'Loss', '{"state":"fetched","rows":{"fj-1":"8","fj-2":"8"},"covered":["fj-2","fj-1"],"reason":"","sql":"SELECT pop, max(loss) AS pct FROM metrics WHERE (ts >= {start:DateTime(''UTC'')} AND ts < {end:DateTime(''UTC'')}) GROUP BY pop","sql_by":null,"needs_sql":false,"incomplete":"","no_data":{},"doubtful":[],"fields":{"pct":"number"},"records":{"fj-1":[[8]],"fj-2":[[8]]},"is_whole":false,"unfiltered":null,"params":{}}');

INSERT INTO public.feedback VALUES (1, 'daed1f4b2a4d', 'gd-2', 'corrected', '["Fibre cut"]', '', 'on-call', '2026-12-31 16:30:53.593684');
INSERT INTO public.feedback VALUES (2, 'daed1f4b2a4d', 'fj-1', 'confirmed', '["Packet loss"]', '', 'on-call', '2026-12-31 16:30:53.643386');

INSERT INTO public.heartbeats VALUES ('made-up', 'worker', '2026-12-31 16:30:56.345666');

INSERT INTO public.incident_events VALUES (1, 'ae242e170a86', '{"incident":"ae242e170a86","kind":"opened","at":"2026-03-01T08:10:00Z","actor":"","run":"daed1f4b2a4d","note":"","keys":["fj-1","fj-2"],"key_count":2,"cause":"Packet loss","culprit":{"province":"福建"},"ending":null,"other":null}');
INSERT INTO public.incident_events VALUES (2, 'ffc7b7f9cb14', '{"incident":"ffc7b7f9cb14","kind":"opened","at":"2026-03-01T08:10:00Z","actor":"","run":"daed1f4b2a4d","note":"","keys":["fj-2"],"key_count":1,"cause":"Backbone fault","culprit":{"parent":"fj-1"},"ending":null,"other":null}');
INSERT INTO public.incident_events VALUES (3, 'db83dc103b9c', '{"incident":"db83dc103b9c","kind":"opened","at":"2026-03-01T08:10:00Z","actor":"","run":"daed1f4b2a4d","note":"","keys":["gd-1"],"key_count":1,"cause":"Planned work","culprit":{"Change.ticket":"CHG-1"},"ending":null,"other":null}');
INSERT INTO public.incident_events VALUES (4, '24f4d1b1b740', '{"incident":"24f4d1b1b740","kind":"opened","at":"2026-03-01T08:10:00Z","actor":"","run":"daed1f4b2a4d","note":"","keys":["gd-2"],"key_count":1,"cause":"Needs manual review","culprit":{},"ending":null,"other":null}');
INSERT INTO public.incident_events VALUES (5, 'ae242e170a86', '{"incident":"ae242e170a86","kind":"taken","at":"2026-12-31T16:30:53.492136Z","actor":"on-call","run":null,"note":"","keys":[],"key_count":0,"cause":null,"culprit":{},"ending":null,"other":null}');
INSERT INTO public.incident_events VALUES (6, 'ae242e170a86', '{"incident":"ae242e170a86","kind":"noted","at":"2026-12-31T16:30:53.527497Z","actor":"on-call","run":null,"note":"The carrier is on it.","keys":[],"key_count":0,"cause":null,"culprit":{},"ending":null,"other":null}');
INSERT INTO public.incident_events VALUES (7, 'ae242e170a86', '{"incident":"ae242e170a86","kind":"merged","at":"2026-12-31T16:30:53.559108Z","actor":"on-call","run":null,"note":"","keys":[],"key_count":0,"cause":null,"culprit":{},"ending":null,"other":"ffc7b7f9cb14"}');
INSERT INTO public.incident_events VALUES (8, '24f4d1b1b740', '{"incident":"24f4d1b1b740","kind":"corrected","at":"2026-12-31T16:30:53.593684Z","actor":"on-call","run":null,"note":"","keys":["gd-2"],"key_count":1,"cause":"Fibre cut","culprit":{},"ending":null,"other":null}');
INSERT INTO public.incident_events VALUES (9, '0704205d4513', '{"incident":"0704205d4513","kind":"opened","at":"2026-03-01T08:10:00Z","actor":"","run":"af88c8ddb970","note":"","keys":["shop.example.test / fj-2"],"key_count":1,"cause":null,"culprit":{},"ending":null,"other":null}');

INSERT INTO public.incident_marks VALUES ('d8c15fe725fa13e2b233913872dadea4', 'ae242e170a86');
INSERT INTO public.incident_marks VALUES ('d86c63420aa1e51bc7d38b41dcaf2a7d', 'ae242e170a86');
INSERT INTO public.incident_marks VALUES ('b7425d1ff788026ed3b50e89c47bfd03', 'ae242e170a86');
INSERT INTO public.incident_marks VALUES ('01258d985c7dd37cf083f8b9ad397f62', 'ae242e170a86');
INSERT INTO public.incident_marks VALUES ('12e849557497f2c578a8708ecaaad4db', 'ae242e170a86');
INSERT INTO public.incident_marks VALUES ('84d216bebf937536fa0cdfd8ff0311ea', 'ae242e170a86');
INSERT INTO public.incident_marks VALUES ('c23e0c493e13163f77337de3d0c3d7b3', 'ae242e170a86');
INSERT INTO public.incident_marks VALUES ('1084950e32c25e21d87f074e9b9345d7', 'ffc7b7f9cb14');
INSERT INTO public.incident_marks VALUES ('961d23c7add1b3133b07c4d872ad085c', 'ffc7b7f9cb14');
INSERT INTO public.incident_marks VALUES ('01258d985c7dd37cf083f8b9ad397f62', 'ffc7b7f9cb14');
INSERT INTO public.incident_marks VALUES ('07590a0f47ffd2ab50ec7e68540f869c', 'ffc7b7f9cb14');
INSERT INTO public.incident_marks VALUES ('ee887587eca96fa0b1770465b6b8c51a', 'ffc7b7f9cb14');
INSERT INTO public.incident_marks VALUES ('87876984fee67cfea256233f245d6610', 'db83dc103b9c');
INSERT INTO public.incident_marks VALUES ('dcd8c7771e8f66548c367d78a8a061c0', 'db83dc103b9c');
INSERT INTO public.incident_marks VALUES ('ddac81cfc04e47af3530e133c9ec79ce', 'db83dc103b9c');
INSERT INTO public.incident_marks VALUES ('7c7b2975e16e6202b0f0af027b1446fa', 'db83dc103b9c');
INSERT INTO public.incident_marks VALUES ('5da7e19873203c246d920f3e120d9f22', 'db83dc103b9c');
INSERT INTO public.incident_marks VALUES ('26f987a9ba3d7526f0630f4bfbf6464c', '24f4d1b1b740');
INSERT INTO public.incident_marks VALUES ('60acdb26a3275d03041aba4b511b4811', '24f4d1b1b740');
INSERT INTO public.incident_marks VALUES ('ad9063efb720ee7bfa0197d99de98119', '24f4d1b1b740');
INSERT INTO public.incident_marks VALUES ('dbb43c61d648ab37870925867bd5fa5f', 'ae242e170a86');
INSERT INTO public.incident_marks VALUES ('dbb43c61d648ab37870925867bd5fa5f', '24f4d1b1b740');
INSERT INTO public.incident_marks VALUES ('df6153ab7c9574e170e075140c5f6ae8', '24f4d1b1b740');
INSERT INTO public.incident_marks VALUES ('d5d1e66e04857e74d207e187a9241989', '24f4d1b1b740');
INSERT INTO public.incident_marks VALUES ('5bb4e90f813cfa67f5014d40871f230a', '0704205d4513');
INSERT INTO public.incident_marks VALUES ('6803d00cf958c3b69e745ba0d39f4aef', '0704205d4513');

INSERT INTO public.incidents VALUES (3, 'db83dc103b9c', 'drop', 'db83dc103b9c', true, true, '2026-03-01 08:00:00', '2026-03-01 08:10:00', NULL, '{"runbook":"drop","trouble":{"cause":"Planned work","culprit":{"Change.ticket":"CHG-1"},"unexplained":false,"lead":{}},"start":"2026-03-01T08:00:00Z","seen_at":"2026-03-01T08:10:00Z","window":"PT10M","run":"daed1f4b2a4d","key":"pop","language":"en","impact_unit":"","owner":null,"action":null,"figures":["gd-1: 2026-03-01 08:00:00+00:00","Change.at 5 min before Alerting.since","Change: CHG-1"],"members":{"gd-1":{"since":"2026-03-01T08:00:00Z","seen_at":"2026-03-01T08:10:00Z","causes":["Planned work"],"impact":null,"ending":null,"correction":null}},"end":null,"ending":null,"taken_by":null,"is_split":false,"is_kept":false,"flapped_at":null,"heard":{},"due_at":null,"id":"db83dc103b9c","head":"db83dc103b9c","unsaved":[]}');
INSERT INTO public.incidents VALUES (1, 'ae242e170a86', 'drop', 'ae242e170a86', true, true, '2026-03-01 08:00:00', '2026-03-01 08:10:00', NULL, '{"runbook":"drop","trouble":{"cause":"Packet loss","culprit":{"province":"福建"},"unexplained":false,"lead":{}},"start":"2026-03-01T08:00:00Z","seen_at":"2026-03-01T08:10:00Z","window":"PT10M","run":"daed1f4b2a4d","key":"pop","language":"en","impact_unit":"","owner":"Network","action":"Call the carrier","figures":["fj-1: 2026-03-01 08:00:00+00:00","Loss.pct 8 > 5 (loss_pct)","2 of 2 POPs of 福建 in Alerting, 2 ≥ 2","Loss: 8"],"members":{"fj-1":{"since":"2026-03-01T08:00:00Z","seen_at":"2026-03-01T08:10:00Z","causes":["Packet loss"],"impact":null,"ending":null,"correction":null},"fj-2":{"since":"2026-03-01T08:00:00Z","seen_at":"2026-03-01T08:10:00Z","causes":["Packet loss"],"impact":null,"ending":null,"correction":null}},"end":null,"ending":null,"taken_by":"on-call","is_split":false,"is_kept":true,"flapped_at":null,"heard":{"404f8681c04f":{"at":"2026-12-31T16:30:53.282884Z","delivery":"ee2ac8b9da93319a3d693bbb477a6408","trouble":{"cause":"Packet loss","culprit":{"province":"福建"},"unexplained":false,"lead":{}},"keys":2,"flapping":false,"no_data":false}},"due_at":null,"id":"ae242e170a86","head":"ae242e170a86","unsaved":[]}');
INSERT INTO public.incidents VALUES (4, '24f4d1b1b740', 'drop', '24f4d1b1b740', true, true, '2026-03-01 08:00:00', '2026-03-01 08:10:00', NULL, '{"runbook":"drop","trouble":{"cause":"Needs manual review","culprit":{},"unexplained":true,"lead":{}},"start":"2026-03-01T08:00:00Z","seen_at":"2026-03-01T08:10:00Z","window":"PT10M","run":"daed1f4b2a4d","key":"pop","language":"en","impact_unit":"","owner":null,"action":null,"figures":["gd-2: 2026-03-01 08:00:00+00:00"],"members":{"gd-2":{"since":"2026-03-01T08:00:00Z","seen_at":"2026-03-01T08:10:00Z","causes":["Needs manual review"],"impact":null,"ending":null,"correction":{"causes":["Fibre cut"],"actor":"on-call","at":"2026-12-31T16:30:53.593684Z","note":""}}},"end":null,"ending":null,"taken_by":null,"is_split":false,"is_kept":true,"flapped_at":null,"heard":{"404f8681c04f":{"at":"2026-12-31T16:30:53.282884Z","delivery":"f0681efaa127eb5d60aa6c9a090897d7","trouble":{"cause":"Needs manual review","culprit":{},"unexplained":true,"lead":{}},"keys":1,"flapping":false,"no_data":false}},"due_at":null,"id":"24f4d1b1b740","head":"24f4d1b1b740","unsaved":[]}');
INSERT INTO public.incidents VALUES (2, 'ffc7b7f9cb14', 'drop', 'ae242e170a86', true, true, '2026-03-01 08:00:00', '2026-03-01 08:10:00', NULL, '{"runbook":"drop","trouble":{"cause":"Backbone fault","culprit":{"parent":"fj-1"},"unexplained":false,"lead":{}},"start":"2026-03-01T08:00:00Z","seen_at":"2026-03-01T08:10:00Z","window":"PT10M","run":"daed1f4b2a4d","key":"pop","language":"en","impact_unit":"","owner":null,"action":null,"figures":["fj-2: 2026-03-01 08:00:00+00:00","2 of 3 hold: (parent ∈ Alerting), (max(Loss.pct) > 2 * 3)","parent fj-1 ∈ Alerting","max(Loss.pct) 8 > 6 (2 * 3)","Loss: 8"],"members":{"fj-2":{"since":"2026-03-01T08:00:00Z","seen_at":"2026-03-01T08:10:00Z","causes":["Backbone fault"],"impact":null,"ending":null,"correction":null}},"end":null,"ending":null,"taken_by":null,"is_split":false,"is_kept":false,"flapped_at":null,"heard":{"404f8681c04f":{"at":"2026-12-31T16:30:53.282884Z","delivery":"fae7fbd4265c4a3bdfaef5905666266a","trouble":{"cause":"Backbone fault","culprit":{"parent":"fj-1"},"unexplained":false,"lead":{}},"keys":1,"flapping":false,"no_data":false}},"due_at":null,"id":"ffc7b7f9cb14","head":"ffc7b7f9cb14","unsaved":[]}');
INSERT INTO public.incidents VALUES (13, '0704205d4513', '域名', '0704205d4513', true, true, '2026-03-01 08:00:00', '2026-03-01 08:10:00', NULL, '{"runbook":"域名","trouble":{"cause":null,"culprit":{},"unexplained":true,"lead":{}},"start":"2026-03-01T08:00:00Z","seen_at":"2026-03-01T08:10:00Z","window":"PT10M","run":"af88c8ddb970","key":"domain_pop","language":"zh","impact_unit":"","owner":null,"action":null,"figures":[],"members":{"shop.example.test / fj-2":{"since":"2026-03-01T08:00:00Z","seen_at":"2026-03-01T08:10:00Z","causes":[null],"impact":null,"ending":null,"correction":null}},"end":null,"ending":null,"taken_by":null,"is_split":false,"is_kept":false,"flapped_at":null,"heard":{},"due_at":null,"id":"0704205d4513","head":"0704205d4513","unsaved":[]}');

INSERT INTO public.jobs VALUES ('588063ef41d8', '1772352000.0/1772352600.0', false, '2026-12-31 16:30:56.372938', NULL, 0, 0, '{"model_calls":0,"queries":0,"seconds":0.0,"input_tokens":0,"output_tokens":0}', '2026-12-31 16:30:56.372938');

INSERT INTO public.key_states VALUES ('31be395407f8f11fa2fbbc79605818a55d38bfe9ab49fa5a73acfad1846d39dc', 'drop', true, '2026-03-01 08:10:00', '{"runbook":"drop","key":"gd-1","seen":{"at":"2026-03-01T08:10:00Z","number":1,"run":"daed1f4b2a4d"},"since":"2026-03-01T08:10:00Z","alerting":true,"causes":{"Planned work":{"owner":null,"action":null}},"possible":[],"unknown":[],"unexplained":false,"impact":null,"not_reproduced_at":null,"changes":["2026-03-01T08:10:00Z"],"flapping":false,"acknowledged":null,"told":{},"correction":null,"no_data":""}');
INSERT INTO public.key_states VALUES ('3469c0c108d9314934495c176ccb524180e807d8801dfca9c43f8fa50f51d8d7', 'drop', true, '2026-03-01 08:10:00', '{"runbook":"drop","key":"fj-1","seen":{"at":"2026-03-01T08:10:00Z","number":1,"run":"daed1f4b2a4d"},"since":"2026-03-01T08:10:00Z","alerting":true,"causes":{"Packet loss":{"owner":"Network","action":"Call the carrier"}},"possible":[],"unknown":[],"unexplained":false,"impact":null,"not_reproduced_at":null,"changes":["2026-03-01T08:10:00Z"],"flapping":false,"acknowledged":{"actor":"on-call","note":"","at":"2026-12-31T16:30:53.492136Z","causes":["Packet loss"]},"told":{"404f8681c04f":{"causes":["Packet loss"],"delivery":"ee2ac8b9da93319a3d693bbb477a6408","flapping":false,"no_data":false}},"correction":null,"no_data":""}');
INSERT INTO public.key_states VALUES ('dc47fd9d6bfb0a7d190948d98723b493952e15ed2e44a9afaf586b8c2b33a539', 'drop', true, '2026-03-01 08:10:00', '{"runbook":"drop","key":"fj-2","seen":{"at":"2026-03-01T08:10:00Z","number":1,"run":"daed1f4b2a4d"},"since":"2026-03-01T08:10:00Z","alerting":true,"causes":{"Packet loss":{"owner":"Network","action":"Call the carrier"},"Backbone fault":{"owner":null,"action":null}},"possible":[],"unknown":[],"unexplained":false,"impact":null,"not_reproduced_at":null,"changes":["2026-03-01T08:10:00Z"],"flapping":false,"acknowledged":{"actor":"on-call","note":"","at":"2026-12-31T16:30:53.492136Z","causes":["Packet loss","Backbone fault"]},"told":{"404f8681c04f":{"causes":["Packet loss","Backbone fault"],"delivery":"fae7fbd4265c4a3bdfaef5905666266a","flapping":false,"no_data":false}},"correction":null,"no_data":""}');
INSERT INTO public.key_states VALUES ('059a1c2671265c7b276caedbb52fd53339c1a74753d358cc8b9e7a6f1ef70b33', 'drop', true, '2026-03-01 08:10:00', '{"runbook":"drop","key":"gd-2","seen":{"at":"2026-03-01T08:10:00Z","number":1,"run":"daed1f4b2a4d"},"since":"2026-03-01T08:10:00Z","alerting":true,"causes":{"Needs manual review":{"owner":null,"action":null}},"possible":[],"unknown":[],"unexplained":true,"impact":null,"not_reproduced_at":null,"changes":["2026-03-01T08:10:00Z"],"flapping":false,"acknowledged":null,"told":{"404f8681c04f":{"causes":["Needs manual review"],"delivery":"f0681efaa127eb5d60aa6c9a090897d7","flapping":false,"no_data":false}},"correction":{"causes":["Fibre cut"],"actor":"on-call","at":"2026-12-31T16:30:53.593684Z","note":""},"no_data":""}');
INSERT INTO public.key_states VALUES ('ffe139e547585bc060b3868702899279e374855fcf766fbada24f999a70403cd', '域名', true, '2026-03-01 08:10:00', '{"runbook":"域名","key":"shop.example.test / fj-2","seen":{"at":"2026-03-01T08:10:00Z","number":2,"run":"af88c8ddb970"},"since":"2026-03-01T08:10:00Z","alerting":true,"causes":{},"possible":["线路拥塞","需人工确认"],"unknown":["时延"],"unexplained":true,"impact":null,"not_reproduced_at":null,"changes":["2026-03-01T08:10:00Z"],"flapping":false,"acknowledged":null,"told":{},"correction":null,"no_data":""}');

INSERT INTO public.lags VALUES ('16d27e32e99a6c2c06d6c20d6fdaec6f489b2ed1f73a69eb996111b7ec907512', '{"reach":"2026-03-01T08:09:00Z","seconds":60.0,"peaks":[]}');

INSERT INTO public.lanes VALUES ('8403852ce15e66781d4c28d402244110e111d4ef39cf79e04bd942621b9f8e3f', 'e53735143dc74918', '2026-12-31 16:30:56.290658');

INSERT INTO public.reports VALUES (1, '51a489b239d9', '2026-12-31 16:30:54.000581', '{"start":"2026-03-01T08:00:00Z","end":"2026-03-01T08:10:00Z","timezone":"UTC","language":"en","runbooks":["drop"],"incidents":[{"id":"24f4d1b1b740","runbook":"drop","state":"open","cause":"Needs manual review","culprit":{},"keys":["gd-2"],"key_count":1,"alerting":["gd-2"],"alerting_count":1,"start":"2026-03-01T08:00:00Z","end":null,"seen_at":"2026-03-01T08:10:00Z","run":"daed1f4b2a4d","ending":null,"impact":null,"impact_unit":"","owner":null,"action":null,"unexplained":true,"lead":{},"figures":["gd-2: 2026-03-01 08:00:00+00:00"],"key":"pop","language":"en","taken_by":null,"corrections":[{"keys":["gd-2"],"causes":["Fibre cut"],"actor":"on-call","at":"2026-12-31T16:30:53.593684Z","note":""}],"notes":[],"merged":[],"together":[]},{"id":"db83dc103b9c","runbook":"drop","state":"open","cause":"Planned work","culprit":{"Change.ticket":"CHG-1"},"keys":["gd-1"],"key_count":1,"alerting":["gd-1"],"alerting_count":1,"start":"2026-03-01T08:00:00Z","end":null,"seen_at":"2026-03-01T08:10:00Z","run":"daed1f4b2a4d","ending":null,"impact":null,"impact_unit":"","owner":null,"action":null,"unexplained":false,"lead":{},"figures":["gd-1: 2026-03-01 08:00:00+00:00","Change.at 5 min before Alerting.since","Change: CHG-1"],"key":"pop","language":"en","taken_by":null,"corrections":[],"notes":[],"merged":[],"together":[]},{"id":"ae242e170a86","runbook":"drop","state":"open","cause":"Packet loss","culprit":{"province":"福建"},"keys":["fj-1","fj-2"],"key_count":2,"alerting":["fj-1","fj-2"],"alerting_count":2,"start":"2026-03-01T08:00:00Z","end":null,"seen_at":"2026-03-01T08:10:00Z","run":"daed1f4b2a4d","ending":null,"impact":null,"impact_unit":"","owner":"Network","action":"Call the carrier","unexplained":false,"lead":{},"figures":["fj-1: 2026-03-01 08:00:00+00:00","Loss.pct 8 > 5 (loss_pct)","2 of 2 POPs of 福建 in Alerting, 2 ≥ 2","Loss: 8"],"key":"pop","language":"en","taken_by":"on-call","corrections":[],"notes":[{"incident":"ae242e170a86","kind":"noted","at":"2026-12-31T16:30:53.527497Z","actor":"on-call","run":null,"note":"The carrier is on it.","keys":[],"key_count":0,"cause":null,"culprit":{},"ending":null,"other":null}],"merged":[{"id":"ffc7b7f9cb14","runbook":"drop","cause":"Backbone fault","key_count":1}],"together":[]}],"unknown":[],"by_cause":[{"name":"Fibre cut","incidents":1,"keys":1,"minutes":10,"impact":{}},{"name":"Planned work","incidents":1,"keys":1,"minutes":10,"impact":{}},{"name":"Packet loss","incidents":1,"keys":2,"minutes":10,"impact":{}}],"by_owner":[{"name":null,"incidents":2,"keys":2,"minutes":20,"impact":{}},{"name":"Network","incidents":1,"keys":2,"minutes":10,"impact":{}}],"repeat_culprits":[],"repeat_keys":[],"open":3,"unexplained":1,"unexplained_share":0.3333,"id":"51a489b239d9","made_at":"2026-12-31T16:30:53.986785Z"}');

INSERT INTO public.results VALUES ('daed1f4b2a4d', '{"status":"diagnosed","message":"","verdicts":{"fj-1":{"causes":["Packet loss"],"possible":[],"unexplained":false,"evidence":[{"cause":"Packet loss","step":"A","line":43,"rule":"if Loss.pct > loss_pct and count of Alerting by province >= 2 then Packet loss","rows":{"Alerting":"2026-03-01 08:00:00+00:00","Loss":"8"},"absent":[],"sentence":null,"figures":["Loss.pct 8 > 5 (loss_pct)","2 of 2 POPs of 福建 in Alerting, 2 ≥ 2"],"culprit":{"province":"福建"}}],"unknown":[],"detail":"2026-03-01 08:00:00+00:00","impact":null,"provisional":false,"parts":null,"windows":[],"correction":null},"fj-2":{"causes":["Packet loss","Backbone fault"],"possible":[],"unexplained":false,"evidence":[{"cause":"Packet loss","step":"A","line":43,"rule":"if Loss.pct > loss_pct and count of Alerting by province >= 2 then Packet loss","rows":{"Alerting":"2026-03-01 08:00:00+00:00","Loss":"8"},"absent":[],"sentence":null,"figures":["Loss.pct 8 > 5 (loss_pct)","2 of 2 POPs of 福建 in Alerting, 2 ≥ 2"],"culprit":{"province":"福建"}},{"cause":"Backbone fault","step":"A","line":44,"rule":"if at least 2 of (parent ∈ Alerting, max(Loss.pct) > 2 * 3, Change) then Backbone fault","rows":{"Alerting":"2026-03-01 08:00:00+00:00","Loss":"8"},"absent":["Change"],"sentence":null,"figures":["2 of 3 hold: (parent ∈ Alerting), (max(Loss.pct) > 2 * 3)","parent fj-1 ∈ Alerting","max(Loss.pct) 8 > 6 (2 * 3)"],"culprit":{"parent":"fj-1"}}],"unknown":[],"detail":"2026-03-01 08:00:00+00:00","impact":null,"provisional":false,"parts":null,"windows":[],"correction":null},"gd-1":{"causes":["Planned work"],"possible":[],"unexplained":false,"evidence":[{"cause":"Planned work","step":"A","line":45,"rule":"if Change.at within lead before Alerting.since then Planned work","rows":{"Alerting":"2026-03-01 08:00:00+00:00","Change":"CHG-1"},"absent":[],"sentence":null,"figures":["Change.at 5 min before Alerting.since"],"culprit":{"Change.ticket":"CHG-1"}}],"unknown":[],"detail":"2026-03-01 08:00:00+00:00","impact":null,"provisional":false,"parts":null,"windows":[],"correction":null},"gd-2":{"causes":["Needs manual review"],"possible":[],"unexplained":true,"evidence":[{"cause":"Needs manual review","step":"A","line":46,"rule":"otherwise Needs manual review","rows":{"Alerting":"2026-03-01 08:00:00+00:00"},"absent":[],"sentence":null,"figures":[],"culprit":null}],"unknown":[],"detail":"2026-03-01 08:00:00+00:00","impact":null,"provisional":false,"parts":null,"windows":[],"correction":null}},"causes":{"Packet loss":{"keys":["fj-1","fj-2"],"possible":[],"catch_all":false,"owner":"Network","action":"Call the carrier","impact":null},"Backbone fault":{"keys":["fj-2"],"possible":[],"catch_all":false,"owner":null,"action":null,"impact":null},"Planned work":{"keys":["gd-1"],"possible":[],"catch_all":false,"owner":null,"action":null,"impact":null},"Needs manual review":{"keys":["gd-2"],"possible":[],"catch_all":true,"owner":null,"action":null,"impact":null}},"sets":{},"undecided":{},"tags":{"Alerting":{"state":"fetched","keys":4,"reason":"","sql":"SELECT pop, min(ts) AS since FROM metrics\nWHERE ts >= {start:DateTime(''UTC'')} AND ts < {end:DateTime(''UTC'')} AND traffic < {floor:Float64} GROUP BY pop","needs_sql":false,"provisional":false},"Loss":{"state":"fetched","keys":4,"reason":"","sql":"SELECT pop, max(loss) AS pct FROM metrics WHERE (ts >= {start:DateTime(''UTC'')} AND ts < {end:DateTime(''UTC'')}) GROUP BY pop","needs_sql":false,"provisional":false},"Change":{"state":"fetched","keys":1,"reason":"","sql":"SELECT pop, ticket, at FROM tickets","needs_sql":false,"provisional":false},"province":{"state":"fetched","keys":4,"reason":"The dimensions query has no row for the key.","sql":"SELECT pop, isp, province FROM pops","needs_sql":false,"provisional":false},"parent":{"state":"fetched","keys":4,"reason":"","sql":"SELECT pop, parent FROM pops","needs_sql":false,"provisional":false}},"check":{"ok":true,"problems":[]},"usage":{"model_calls":0,"queries":3,"seconds":0.535,"input_tokens":0,"output_tokens":0},"warnings":[],"draft":false,"run":"daed1f4b2a4d","runbook":"drop","version":"6c9fc665c6210746","key":"pop","language":"en","impact_unit":"","start":"2026-03-01T08:00:00Z","end":"2026-03-01T08:10:00Z","where":{},"exclude":{},"draft_version":null,"draft_lines":[],"proposals":[],"summary":"","not_reproduced":[],"leads":[{"kind":"signal","where":{"signal":"traffic"},"keys":["gd-2"],"left_total":1,"healthy":0,"healthy_total":1,"p_value":null,"metric":"","actual":30.0,"expected":100.0,"share":null,"ratio":false,"key":null,"signal":"traffic","since":"2026-03-01T08:00:00Z","path":[],"score":8.9,"strength":"clear","runner_up":false},{"kind":"origin","where":{"pop":"gd-2"},"keys":["gd-2"],"left_total":1,"healthy":null,"healthy_total":null,"p_value":null,"metric":"","actual":30.0,"expected":100.0,"share":null,"ratio":false,"key":"gd-2","signal":"traffic","since":"2026-03-01T08:00:00Z","path":["gd-2"],"score":8.9,"strength":"clear","runner_up":false},{"kind":"origin","where":{"pop":"bj-1"},"keys":["gd-2"],"left_total":1,"healthy":null,"healthy_total":null,"p_value":null,"metric":"","actual":100.0,"expected":100.0,"share":null,"ratio":false,"key":"bj-1","signal":"traffic","since":"2026-03-01T07:56:00Z","path":["gd-2","bj-1"],"score":0.0,"strength":"weak","runner_up":true}],"main":"Alerting","variant":null,"no_data":{},"params":{"floor":70,"loss_pct":5,"lead":"15m"},"key_parts":[],"incidents":[{"cause":"Packet loss","culprit":{"province":"福建"},"keys":["fj-1","fj-2"],"start":"2026-03-01T08:00:00Z","end":"2026-03-01T08:10:00Z","impact":null,"owner":"Network","action":"Call the carrier","unexplained":false,"lead":{}},{"cause":"Backbone fault","culprit":{"parent":"fj-1"},"keys":["fj-2"],"start":"2026-03-01T08:00:00Z","end":"2026-03-01T08:10:00Z","impact":null,"owner":null,"action":null,"unexplained":false,"lead":{}},{"cause":"Planned work","culprit":{"Change.ticket":"CHG-1"},"keys":["gd-1"],"start":"2026-03-01T08:00:00Z","end":"2026-03-01T08:10:00Z","impact":null,"owner":null,"action":null,"unexplained":false,"lead":{}},{"cause":"Needs manual review","culprit":{},"keys":["gd-2"],"start":"2026-03-01T08:00:00Z","end":"2026-03-01T08:10:00Z","impact":null,"owner":null,"action":null,"unexplained":true,"lead":{}}],"search":null,"investigation":null}');
INSERT INTO public.results VALUES ('af88c8ddb970', '{"status":"partial","message":"","verdicts":{"shop.example.test / fj-2":{"causes":[],"possible":["线路拥塞","需人工确认"],"unexplained":true,"evidence":[],"unknown":["时延"],"detail":"","impact":null,"provisional":false,"parts":{"domain":"shop.example.test","pop":"fj-2"},"windows":[],"correction":null}},"causes":{"线路拥塞":{"keys":[],"possible":["shop.example.test / fj-2"],"catch_all":false,"owner":null,"action":null,"impact":null},"需人工确认":{"keys":[],"possible":["shop.example.test / fj-2"],"catch_all":true,"owner":null,"action":null,"impact":null}},"sets":{},"undecided":{},"tags":{"告警":{"state":"fetched","keys":1,"reason":"","sql":"SELECT DISTINCT ''shop.example.test'' AS domain, pop FROM metrics\nWHERE ts >= {start:DateTime(''UTC'')} AND ts < {end:DateTime(''UTC'')} AND traffic < 20","needs_sql":false,"provisional":false},"时延":{"state":"unknown","keys":null,"reason":"数据已停更或有缺口：probes 自 2026-03-01 07:39+00:00 之后没有数据。平时每 1 分钟就有数据。","sql":"SELECT pop, max(rtt) AS ms FROM probes WHERE ts >= {start:DateTime(''UTC'')} AND ts < {end:DateTime(''UTC'')} GROUP BY pop","needs_sql":false,"provisional":false}},"check":{"ok":true,"problems":[]},"usage":{"model_calls":0,"queries":1,"seconds":0.153,"input_tokens":0,"output_tokens":0},"warnings":[],"draft":false,"run":"af88c8ddb970","runbook":"域名","version":"eb174a05dee992d2","key":"domain_pop","language":"zh","impact_unit":"","start":"2026-03-01T08:00:00Z","end":"2026-03-01T08:10:00Z","where":{},"exclude":{},"draft_version":null,"draft_lines":[],"proposals":[],"summary":"","not_reproduced":[],"leads":[],"main":"告警","variant":null,"no_data":{},"params":{},"key_parts":["domain","pop"],"incidents":[{"cause":null,"culprit":{},"keys":["shop.example.test / fj-2"],"start":"2026-03-01T08:00:00Z","end":"2026-03-01T08:10:00Z","impact":null,"owner":null,"action":null,"unexplained":true,"lead":{}}],"search":null,"investigation":null}');
INSERT INTO public.results VALUES ('702e0b8c2ba5', '{"status":"diagnosed","message":"","verdicts":{"fj-2":{"causes":["Lossy path"],"possible":[],"unexplained":false,"evidence":[{"cause":"Lossy path","step":"Step1","line":5,"rule":"if Drops.pct > loss_pct then Lossy path","rows":{"Alerting":"2026-03-01 08:00:00+00:00","Loss":"8"},"absent":[],"sentence":null,"figures":["Loss.pct 8 > 7 (loss_pct)"],"culprit":null}],"unknown":[],"detail":"2026-03-01 08:00:00+00:00","impact":null,"provisional":false,"parts":null,"windows":["2026-03-01T07:55:00Z"],"correction":null}},"causes":{"Lossy path":{"keys":["fj-2"],"possible":[],"catch_all":false,"owner":null,"action":null,"impact":null}},"sets":{},"undecided":{},"tags":{"Alerting":{"state":"fetched","keys":1,"reason":"The run''s filter leaves the key out.","sql":"SELECT pop, min(ts) AS since FROM metrics\nWHERE ts >= {start:DateTime(''UTC'')} AND ts < {end:DateTime(''UTC'')} AND traffic < {floor:Float64} GROUP BY pop","needs_sql":false,"provisional":false},"Loss":{"state":"fetched","keys":1,"reason":"","sql":"SELECT pop, max(loss) AS pct FROM metrics WHERE (ts >= {start:DateTime(''UTC'')} AND ts < {end:DateTime(''UTC'')}) GROUP BY pop","needs_sql":false,"provisional":false}},"check":{"ok":true,"problems":[]},"usage":{"model_calls":0,"queries":3,"seconds":0.222,"input_tokens":0,"output_tokens":0},"warnings":[],"draft":false,"run":"702e0b8c2ba5","runbook":"drop","version":"685ee2c7d4d3aaa3","key":"pop","language":"en","impact_unit":"","start":"2026-03-01T07:50:00Z","end":"2026-03-01T08:05:00Z","where":{"pop":["fj-2"]},"exclude":{},"draft_version":null,"draft_lines":[],"proposals":[],"summary":"","not_reproduced":[],"leads":[],"main":"Alerting","variant":"on-call","no_data":{},"params":{"floor":70,"loss_pct":7,"lead":"15m"},"key_parts":[],"incidents":[{"cause":"Lossy path","culprit":{},"keys":["fj-2"],"start":"2026-03-01T07:55:00Z","end":"2026-03-01T08:05:00Z","impact":null,"owner":null,"action":null,"unexplained":false,"lead":{}}],"search":{"window_seconds":600.0,"windows":2,"alerting":1,"unknown":0,"gaps":[]},"investigation":null}');
INSERT INTO public.results VALUES ('1af749723d0d', '{"status":"normal","message":"","verdicts":{},"causes":{},"sets":{},"undecided":{},"tags":{"告警":{"state":"fetched","keys":0,"reason":"","sql":"SELECT DISTINCT ''shop.example.test'' AS domain, pop FROM metrics\nWHERE ts >= {start:DateTime(''UTC'')} AND ts < {end:DateTime(''UTC'')} AND traffic < 20","needs_sql":false,"provisional":false},"时延":{"state":"skipped","keys":null,"reason":"","sql":null,"needs_sql":false,"provisional":false}},"check":{"ok":true,"problems":[]},"usage":{"model_calls":0,"queries":1,"seconds":0.075,"input_tokens":0,"output_tokens":0},"warnings":[],"draft":false,"run":"1af749723d0d","runbook":"域名","version":"eb174a05dee992d2","key":"domain_pop","language":"zh","impact_unit":"","start":"2026-03-01T07:20:00Z","end":"2026-03-01T07:30:00Z","where":{},"exclude":{},"draft_version":null,"draft_lines":[],"proposals":[],"summary":"","not_reproduced":[],"leads":[],"main":"告警","variant":null,"no_data":{},"params":{},"key_parts":["domain","pop"],"incidents":[],"search":null,"investigation":null}');
INSERT INTO public.results VALUES ('e9c5dfeaa183', '{"status":"normal","message":"","verdicts":{},"causes":{},"sets":{},"undecided":{},"tags":{"告警":{"state":"fetched","keys":0,"reason":"","sql":"SELECT DISTINCT ''shop.example.test'' AS domain, pop FROM metrics\nWHERE ts >= {start:DateTime(''UTC'')} AND ts < {end:DateTime(''UTC'')} AND traffic < 20","needs_sql":false,"provisional":false},"时延":{"state":"skipped","keys":null,"reason":"","sql":null,"needs_sql":false,"provisional":false}},"check":{"ok":true,"problems":[]},"usage":{"model_calls":0,"queries":0,"seconds":0.034,"input_tokens":0,"output_tokens":0},"warnings":[],"draft":false,"run":"e9c5dfeaa183","runbook":"域名","version":"eb174a05dee992d2","key":"domain_pop","language":"zh","impact_unit":"","start":"2026-03-01T07:20:00Z","end":"2026-03-01T07:30:00Z","where":{},"exclude":{},"draft_version":null,"draft_lines":[],"proposals":[],"summary":"","not_reproduced":[],"leads":[],"main":"告警","variant":null,"no_data":{},"params":{},"key_parts":["domain","pop"],"incidents":[],"search":null,"investigation":null}');
INSERT INTO public.results VALUES ('fa908fd3e6b1', '{"status":"failed","message":"告警: 数据已停更或有缺口：metrics 自 2026-03-01 08:59+00:00 之后没有数据。平时每 1 分钟就有数据。","verdicts":{},"causes":{},"sets":{},"undecided":{},"tags":{"告警":{"state":"unknown","keys":null,"reason":"数据已停更或有缺口：metrics 自 2026-03-01 08:59+00:00 之后没有数据。平时每 1 分钟就有数据。","sql":"SELECT DISTINCT ''shop.example.test'' AS domain, pop FROM metrics\nWHERE ts >= {start:DateTime(''UTC'')} AND ts < {end:DateTime(''UTC'')} AND traffic < 20","needs_sql":false,"provisional":false},"时延":{"state":"skipped","keys":null,"reason":"","sql":null,"needs_sql":false,"provisional":false}},"check":{"ok":false,"problems":[{"kind":"state","key":null,"cause":null,"message":"告警 is unknown, so nothing can be confirmed."}]},"usage":{"model_calls":0,"queries":0,"seconds":0.062,"input_tokens":0,"output_tokens":0},"warnings":[],"draft":false,"run":"fa908fd3e6b1","runbook":"域名","version":"eb174a05dee992d2","key":"domain_pop","language":"zh","impact_unit":"","start":"2026-03-01T10:20:00Z","end":"2026-03-01T10:30:00Z","where":{},"exclude":{},"draft_version":null,"draft_lines":[],"proposals":[],"summary":"","not_reproduced":[],"leads":[],"main":"告警","variant":null,"no_data":{},"params":{},"key_parts":["domain","pop"],"incidents":[],"search":null,"investigation":null}');
INSERT INTO public.results VALUES ('d4b00acb8021', '{"status":"diagnosed","message":"","verdicts":{"fj-1":{"causes":["Packet loss"],"possible":[],"unexplained":false,"evidence":[{"cause":"Packet loss","step":"A","line":43,"rule":"if Loss.pct > loss_pct and count of Alerting by province >= 2 then Packet loss","rows":{"Alerting":"2026-03-01 08:00:00+00:00","Loss":"8"},"absent":[],"sentence":null,"figures":["Loss.pct 8 > 5 (loss_pct)","2 of 2 POPs of 福建 in Alerting, 2 ≥ 2"],"culprit":{"province":"福建"}}],"unknown":[],"detail":"2026-03-01 08:00:00+00:00","impact":null,"provisional":false,"parts":null,"windows":[],"correction":null},"fj-2":{"causes":["Packet loss","Backbone fault"],"possible":[],"unexplained":false,"evidence":[{"cause":"Packet loss","step":"A","line":43,"rule":"if Loss.pct > loss_pct and count of Alerting by province >= 2 then Packet loss","rows":{"Alerting":"2026-03-01 08:00:00+00:00","Loss":"8"},"absent":[],"sentence":null,"figures":["Loss.pct 8 > 5 (loss_pct)","2 of 2 POPs of 福建 in Alerting, 2 ≥ 2"],"culprit":{"province":"福建"}},{"cause":"Backbone fault","step":"A","line":44,"rule":"if at least 2 of (parent ∈ Alerting, max(Loss.pct) > 2 * 3, Change) then Backbone fault","rows":{"Alerting":"2026-03-01 08:00:00+00:00","Loss":"8"},"absent":["Change"],"sentence":null,"figures":["2 of 3 hold: (parent ∈ Alerting), (max(Loss.pct) > 2 * 3)","parent fj-1 ∈ Alerting","max(Loss.pct) 8 > 6 (2 * 3)"],"culprit":{"parent":"fj-1"}}],"unknown":[],"detail":"2026-03-01 08:00:00+00:00","impact":null,"provisional":false,"parts":null,"windows":[],"correction":null}},"causes":{"Packet loss":{"keys":["fj-1","fj-2"],"possible":[],"catch_all":false,"owner":"Network","action":"Call the carrier","impact":null},"Backbone fault":{"keys":["fj-2"],"possible":[],"catch_all":false,"owner":null,"action":null,"impact":null}},"sets":{},"undecided":{},"tags":{"Alerting":{"state":"fetched","keys":2,"reason":"The run''s filter leaves the key out.","sql":"SELECT pop, min(ts) AS since FROM metrics\nWHERE ts >= {start:DateTime(''UTC'')} AND ts < {end:DateTime(''UTC'')} AND traffic < {floor:Float64} GROUP BY pop","needs_sql":false,"provisional":false},"Loss":{"state":"fetched","keys":2,"reason":"","sql":"SELECT pop, max(loss) AS pct FROM metrics WHERE (ts >= {start:DateTime(''UTC'')} AND ts < {end:DateTime(''UTC'')}) GROUP BY pop","needs_sql":false,"provisional":false},"Change":{"state":"fetched","keys":0,"reason":"","sql":"SELECT pop, ticket, at FROM tickets","needs_sql":false,"provisional":false},"province":{"state":"fetched","keys":2,"reason":"The dimensions query has no row for the key.","sql":"SELECT pop, isp, province FROM pops","needs_sql":false,"provisional":false},"parent":{"state":"fetched","keys":2,"reason":"","sql":"SELECT pop, parent FROM pops","needs_sql":false,"provisional":false}},"check":{"ok":true,"problems":[]},"usage":{"model_calls":0,"queries":3,"seconds":0.2,"input_tokens":0,"output_tokens":0},"warnings":[],"draft":false,"run":"d4b00acb8021","runbook":"drop","version":"6c9fc665c6210746","key":"pop","language":"en","impact_unit":"","start":"2026-03-01T07:59:00Z","end":"2026-03-01T08:09:00Z","where":{"province":["福建"]},"exclude":{},"draft_version":null,"draft_lines":[],"proposals":[],"summary":"","not_reproduced":[],"leads":[],"main":"Alerting","variant":null,"no_data":{},"params":{"floor":70,"loss_pct":5,"lead":"15m"},"key_parts":[],"incidents":[{"cause":"Packet loss","culprit":{"province":"福建"},"keys":["fj-1","fj-2"],"start":"2026-03-01T07:59:00Z","end":"2026-03-01T08:09:00Z","impact":null,"owner":"Network","action":"Call the carrier","unexplained":false,"lead":{}},{"cause":"Backbone fault","culprit":{"parent":"fj-1"},"keys":["fj-2"],"start":"2026-03-01T07:59:00Z","end":"2026-03-01T08:09:00Z","impact":null,"owner":null,"action":null,"unexplained":false,"lead":{}}],"search":null,"investigation":null}');

INSERT INTO public.runbook_states VALUES ('drop', '{"looks":{"":{"at":"2026-03-01T08:10:00Z","number":1,"run":"daed1f4b2a4d"}},"failures":{},"stale":{}}');
INSERT INTO public.runbook_states VALUES ('域名', '{"looks":{},"failures":{},"stale":{"时延":{"since":"2026-03-01T08:10:00Z","last":{"at":"2026-03-01T08:10:00Z","number":2,"run":"af88c8ddb970"},"reason":"数据已停更或有缺口：probes 自 2026-03-01 07:39+00:00 之后没有数据。平时每 1 分钟就有数据。","taken_by":null}}}');

INSERT INTO public.runs VALUES (1, 'daed1f4b2a4d', 'drop', '6c9fc665c6210746', '{"start":"2026-03-01T08:00:00Z","end":"2026-03-01T08:10:00Z","where":{},"exclude":{},"unattended":true,"grouping":"code","summary":false,"alerted":null,"rerun_of":null,"is_latest":false,"params":{},"search":null,"investigate":null}', 'done', 'diagnosed', 4, 1, '2026-12-31 16:30:52.657515', '2026-12-31 16:30:53.247762', 'schedule', 'on-call', 'e66e44ebefb3', '2026-03-01 08:10:00', '2026-03-01 08:11:00', NULL);
INSERT INTO public.runs VALUES (2, 'af88c8ddb970', '域名', 'eb174a05dee992d2', '{"start":"2026-03-01T08:00:00Z","end":"2026-03-01T08:10:00Z","where":{},"exclude":{},"unattended":true,"grouping":"code","summary":false,"alerted":{"keys":[],"labels":{},"truncated":0,"names":["Errors"],"warnings":[],"is_again":false,"earlier":[]},"rerun_of":null,"is_latest":false,"params":{},"search":null,"investigate":null}', 'done', 'partial', 1, 1, '2026-12-31 16:30:53.726143', '2026-12-31 16:30:53.912181', 'alert', 'on-call', NULL, NULL, '2026-03-01 08:10:30', NULL);
INSERT INTO public.runs VALUES (3, '702e0b8c2ba5', 'drop', '685ee2c7d4d3aaa3', '{"start":"2026-03-01T07:50:00Z","end":"2026-03-01T08:05:00Z","where":{"pop":["fj-2"]},"exclude":{},"unattended":false,"grouping":"code","summary":false,"alerted":null,"rerun_of":null,"is_latest":false,"params":{},"search":"PT10M","investigate":null}', 'done', 'diagnosed', 1, 0, '2026-12-31 16:30:54.059006', '2026-12-31 16:30:54.379069', 'api', 'on-call', NULL, NULL, '2026-12-31 16:30:54.055728', 'on-call');
INSERT INTO public.runs VALUES (4, '1af749723d0d', '域名', 'eb174a05dee992d2', '{"start":"2026-03-01T07:20:00Z","end":"2026-03-01T07:30:00Z","where":{},"exclude":{},"unattended":false,"grouping":"code","summary":false,"alerted":null,"rerun_of":null,"is_latest":false,"params":{},"search":null,"investigate":null}', 'done', 'normal', 0, 0, '2026-12-31 16:30:54.083724', '2026-12-31 16:30:54.475506', 'api', 'on-call', NULL, NULL, '2026-12-31 16:30:54.081348', NULL);
INSERT INTO public.runs VALUES (5, 'e9c5dfeaa183', '域名', 'eb174a05dee992d2', '{"start":"2026-03-01T07:20:00Z","end":"2026-03-01T07:30:00Z","where":{},"exclude":{},"unattended":false,"grouping":"code","summary":false,"alerted":null,"rerun_of":null,"is_latest":false,"params":{},"search":null,"investigate":null}', 'done', 'normal', 0, 0, '2026-12-31 16:30:54.106685', '2026-12-31 16:30:54.523299', 'api', 'on-call', NULL, NULL, '2026-12-31 16:30:54.103863', NULL);
INSERT INTO public.runs VALUES (6, 'fa908fd3e6b1', '域名', 'eb174a05dee992d2', '{"start":"2026-03-01T10:20:00Z","end":"2026-03-01T10:30:00Z","where":{},"exclude":{},"unattended":false,"grouping":"code","summary":false,"alerted":null,"rerun_of":null,"is_latest":false,"params":{},"search":null,"investigate":null}', 'done', 'failed', 0, 0, '2026-12-31 16:30:54.128494', '2026-12-31 16:30:54.598506', 'api', 'on-call', NULL, NULL, '2026-12-31 16:30:54.126654', NULL);
INSERT INTO public.runs VALUES (7, 'd4b00acb8021', 'drop', '6c9fc665c6210746', '{"start":"2026-03-01T07:59:00Z","end":"2026-03-01T08:09:00Z","where":{"province":["福建"]},"exclude":{},"unattended":false,"grouping":"code","summary":false,"alerted":null,"rerun_of":null,"is_latest":false,"params":{},"search":null,"investigate":null}', 'done', 'diagnosed', 2, 0, '2026-12-31 16:30:55.78508', '2026-12-31 16:30:56.011959', 'question', 'on-call', NULL, NULL, NULL, NULL);
INSERT INTO public.runs VALUES (8, '588063ef41d8', 'drop', '6c9fc665c6210746', '{"start":"2026-03-01T08:00:00Z","end":"2026-03-01T08:10:00Z","where":{},"exclude":{},"unattended":false,"grouping":"code","summary":false,"alerted":null,"rerun_of":null,"is_latest":false,"params":{},"search":null,"investigate":null}', 'queued', NULL, NULL, NULL, '2026-12-31 16:30:56.375796', NULL, 'api', 'on-call', NULL, NULL, '2026-12-31 16:30:56.372938', NULL);

INSERT INTO public.schedules VALUES ('e66e44ebefb3', '{"kind":"run","runbook":"drop","sql":null,"language":null,"destinations":[],"name":"","cron":null,"every":"10m","timezone":"UTC","window":null,"delay":null,"where":{},"exclude":{},"params":{},"missed":"latest","enabled":true}', '2026-03-01 08:20:00', 0, '', 'on-call', '2026-03-01 08:05:00', '2026-12-31 16:30:52.561', 'run', NULL, NULL);
INSERT INTO public.schedules VALUES ('68c512617ec0', '{"kind":"poll","runbook":"","sql":"SELECT id, started_at, ended_at, alertname FROM alarms","language":null,"destinations":[],"name":"","cron":null,"every":"10m","timezone":"UTC","window":null,"delay":null,"where":{},"exclude":{},"params":{},"missed":"latest","enabled":true}', '2026-03-01 08:20:00', 0, '', 'on-call', '2026-03-01 08:05:00', '2026-12-31 16:30:53.67371', 'poll', NULL, '2026-03-01 08:10:30');

INSERT INTO public.sessions VALUES ('81c86300365ece79f84a2a0b0d7764376e23784ea2a44c30253e457e40b09492', '7beabff8', '2027-01-14 16:30:52.118007');

INSERT INTO public.silences VALUES ('5ef3af3d5ecb', '2026-12-31 18:30:52.480442', '{"until":"2026-12-31T18:30:52.480442Z","actor":"on-call","runbook":"drop","keys":["gd-1"],"causes":["Planned work"],"note":"CHG-1","created_at":"2026-12-31T16:30:52.538777Z","id":"5ef3af3d5ecb"}');

INSERT INTO public.sources VALUES ('eb174a05dee992d2', '"---\nname: 域名\nkey: [domain, pop]\nwindow: 10m\nalerts: [{alertname: Errors}]\n---\n## 标签\n\n### 告警\n```sql\nSELECT DISTINCT ''shop.example.test'' AS domain, pop FROM metrics\nWHERE ts >= {start:DateTime(''UTC'')} AND ts < {end:DateTime(''UTC'')} AND traffic < 20\n```\n\n### 时延\nby: [pop]\n```sql\nSELECT pop, max(rtt) AS ms FROM probes WHERE ts >= {start:DateTime(''UTC'')} AND ts < {end:DateTime(''UTC'')} GROUP BY pop\n```\n\n## 规则\n\n如果 时延.ms 大于 100 则 线路拥塞\n否则 需人工确认\n"');
INSERT INTO public.sources VALUES ('6c9fc665c6210746', '"---\nname: drop\ndescription: Why a POP''s traffic fell. 节点流量下降的原因。\nkey: pop\nwindow: 10m\ndelay: 1m\ndimensions: SELECT pop, isp, province FROM pops\nrelations:\n  parent: SELECT pop, parent FROM pops\nparams: {floor: 70, loss_pct: 5, lead: 15m}\nvalue_aliases: {CMCC: 移动}\nfreshness:\n  tickets: none\nsignals:\n  - SELECT pop, ts, traffic FROM metrics WHERE ts >= {start:DateTime(''UTC'')} AND ts < {end:DateTime(''UTC'')}\nhistory: 2h\ncauses:\n  Packet loss: {culprit: [province], owner: Network, action: Call the carrier}\n  Backbone fault: {culprit: parent}\n  Planned work: {culprit: Change.ticket}\n---\n## Tags\n\n### Alerting\n```sql\nSELECT pop, min(ts) AS since FROM metrics\nWHERE ts >= {start:DateTime(''UTC'')} AND ts < {end:DateTime(''UTC'')} AND traffic < {floor:Float64} GROUP BY pop\n```\n\n### Loss\n```sql\nSELECT pop, max(loss) AS pct FROM metrics WHERE $__timeFilter(ts) GROUP BY pop\n```\n\n### Change\n```sql\nSELECT pop, ticket, at FROM tickets\n```\n\n## Rules\n\nA:\n  - if Loss.pct > loss_pct and count of Alerting by province >= 2 then Packet loss\n  - if at least 2 of (parent ∈ Alerting, max(Loss.pct) > 2 * 3, Change) then Backbone fault\n  - if Change.at within lead before Alerting.since then Planned work\n  - otherwise Needs manual review\n"');
INSERT INTO public.sources VALUES ('685ee2c7d4d3aaa3', '"---\nparams: {\"loss_pct\": 7}\naliases: {\"Drops\": \"Loss\"}\n---\nif Drops.pct > loss_pct then Lossy path\notherwise Ask a colleague\n"');

INSERT INTO public.steps VALUES ('daed1f4b2a4d', 1, '{"number":1,"at":"2026-12-31T16:30:52.700344Z","agent":"planner","phase":"think","subtask":"plan","text":"Fetch Alerting first: if it is empty, nothing else is needed.","state":"running","seconds":0.0,"data":{"wave":["Alerting"]}}');
INSERT INTO public.steps VALUES ('daed1f4b2a4d', 2, '{"number":2,"at":"2026-12-31T16:30:52.707384Z","agent":"executor","phase":"think","subtask":"freshness of metrics","text":"Run the SQL as written.","state":"running","seconds":0.0,"data":{}}');
INSERT INTO public.steps VALUES ('daed1f4b2a4d', 3, '{"number":3,"at":"2026-12-31T16:30:52.782947Z","agent":"executor","phase":"act","subtask":"freshness of metrics","text":"1 rows","state":"running","seconds":0.0754,"data":{"sql":"SELECT whyset_words, groupArray(tuple(whyset_key0)) FROM (SELECT pop AS whyset_key0, [groupBitOrIf(bitShiftLeft(toUInt64(1), intDiv(toUInt32(toUInt32(toDateTime(ts)) - 1772347800), 60) % 64), intDiv(intDiv(toUInt32(toUInt32(toDateTime(ts)) - 1772347800), 60), 64) = 0), groupBitOrIf(bitShiftLeft(toUInt64(1), intDiv(toUInt32(toUInt32(toDateTime(ts)) - 1772347800), 60) % 64), intDiv(intDiv(toUInt32(toUInt32(toDateTime(ts)) - 1772347800), 60), 64) = 1)] AS whyset_words FROM metrics WHERE (((ts) >= toDateTime(1772347800, ''UTC'') AND (ts) < toDateTime(1772352780, ''UTC''))) GROUP BY whyset_key0) GROUP BY whyset_words","failed":false}}');
INSERT INTO public.steps VALUES ('daed1f4b2a4d', 4, '{"number":4,"at":"2026-12-31T16:30:52.783018Z","agent":"executor","phase":"think","subtask":"freshness of metrics","text":"Done.","state":"done","seconds":0.0,"data":{}}');
INSERT INTO public.steps VALUES ('daed1f4b2a4d', 5, '{"number":5,"at":"2026-12-31T16:30:52.783498Z","agent":"executor","phase":"think","subtask":"freshness of metrics","text":"Run the SQL as written.","state":"running","seconds":0.0,"data":{}}');
INSERT INTO public.steps VALUES ('daed1f4b2a4d', 6, '{"number":6,"at":"2026-12-31T16:30:52.824144Z","agent":"executor","phase":"act","subtask":"freshness of metrics","text":"1 rows","state":"running","seconds":0.0405,"data":{"sql":"SELECT groupArray(tuple(whyset_key0)) FROM (SELECT pop AS whyset_key0, count() FROM metrics WHERE (((ts) >= toDateTime(1772348340, ''UTC'') AND (ts) < toDateTime(1772348760, ''UTC'')) OR ((ts) >= toDateTime(1772344740, ''UTC'') AND (ts) < toDateTime(1772345160, ''UTC'')) OR ((ts) >= toDateTime(1772341140, ''UTC'') AND (ts) < toDateTime(1772341560, ''UTC'')) OR ((ts) >= toDateTime(1772337540, ''UTC'') AND (ts) < toDateTime(1772337960, ''UTC'')) OR ((ts) >= toDateTime(1772330340, ''UTC'') AND (ts) < toDateTime(1772330760, ''UTC'')) OR ((ts) >= toDateTime(1772308740, ''UTC'') AND (ts) < toDateTime(1772309160, ''UTC'')) OR ((ts) >= toDateTime(1772265540, ''UTC'') AND (ts) < toDateTime(1772265960, ''UTC'')) OR ((ts) >= toDateTime(1772092740, ''UTC'') AND (ts) < toDateTime(1772093160, ''UTC'')) OR ((ts) >= toDateTime(1771747140, ''UTC'') AND (ts) < toDateTime(1771747560, ''UTC''))) GROUP BY whyset_key0)","failed":false}}');
INSERT INTO public.steps VALUES ('daed1f4b2a4d', 7, '{"number":7,"at":"2026-12-31T16:30:52.824231Z","agent":"executor","phase":"think","subtask":"freshness of metrics","text":"Done.","state":"done","seconds":0.0,"data":{}}');
INSERT INTO public.steps VALUES ('daed1f4b2a4d', 8, '{"number":8,"at":"2026-12-31T16:30:52.824655Z","agent":"executor","phase":"think","subtask":"Alerting","text":"Run the SQL as written.","state":"running","seconds":0.0,"data":{}}');
INSERT INTO public.steps VALUES ('daed1f4b2a4d', 9, '{"number":9,"at":"2026-12-31T16:30:52.881841Z","agent":"executor","phase":"act","subtask":"Alerting","text":"4 rows","state":"running","seconds":0.0571,"data":{"sql":"SELECT pop, min(ts) AS since FROM metrics\nWHERE ts >= {start:DateTime(''UTC'')} AND ts < {end:DateTime(''UTC'')} AND traffic < {floor:Float64} GROUP BY pop","failed":false}}');
INSERT INTO public.steps VALUES ('daed1f4b2a4d', 10, '{"number":10,"at":"2026-12-31T16:30:52.895635Z","agent":"planner","phase":"act","subtask":"Alerting","text":"4 keys","state":"done","seconds":0.0,"data":{}}');
INSERT INTO public.steps VALUES ('daed1f4b2a4d', 11, '{"number":11,"at":"2026-12-31T16:30:52.902229Z","agent":"planner","phase":"think","subtask":"plan","text":"These can still change a verdict: Loss, Change, province, parent.","state":"running","seconds":0.0,"data":{"wave":["Loss","Change","province","parent"]}}');
INSERT INTO public.steps VALUES ('daed1f4b2a4d', 12, '{"number":12,"at":"2026-12-31T16:30:52.906617Z","agent":"executor","phase":"think","subtask":"Change","text":"Run it for all keys: it may spell some in another way.","state":"running","seconds":0.0,"data":{}}');
INSERT INTO public.steps VALUES ('daed1f4b2a4d', 13, '{"number":13,"at":"2026-12-31T16:30:52.906865Z","agent":"executor","phase":"think","subtask":"parent","text":"Run the SQL as written.","state":"running","seconds":0.0,"data":{}}');
INSERT INTO public.steps VALUES ('daed1f4b2a4d', 14, '{"number":14,"at":"2026-12-31T16:30:52.913486Z","agent":"executor","phase":"think","subtask":"dimensions","text":"Run the SQL as written.","state":"running","seconds":0.0,"data":{}}');
INSERT INTO public.steps VALUES ('daed1f4b2a4d', 15, '{"number":15,"at":"2026-12-31T16:30:52.925037Z","agent":"executor","phase":"think","subtask":"Loss","text":"Narrow it to 4 keys.","state":"running","seconds":0.0,"data":{}}');
INSERT INTO public.steps VALUES ('daed1f4b2a4d', 16, '{"number":16,"at":"2026-12-31T16:30:52.965107Z","agent":"executor","phase":"act","subtask":"parent","text":"5 rows","state":"running","seconds":0.0515,"data":{"sql":"SELECT pop, parent FROM pops","failed":false}}');
INSERT INTO public.steps VALUES ('daed1f4b2a4d', 17, '{"number":17,"at":"2026-12-31T16:30:52.978666Z","agent":"planner","phase":"act","subtask":"parent","text":"5 keys","state":"done","seconds":0.0,"data":{}}');
INSERT INTO public.steps VALUES ('daed1f4b2a4d', 18, '{"number":18,"at":"2026-12-31T16:30:53.021357Z","agent":"executor","phase":"act","subtask":"dimensions","text":"5 rows","state":"running","seconds":0.1036,"data":{"sql":"SELECT pop, isp, province FROM pops","failed":false}}');
INSERT INTO public.steps VALUES ('daed1f4b2a4d', 19, '{"number":19,"at":"2026-12-31T16:30:53.021445Z","agent":"executor","phase":"think","subtask":"dimensions","text":"Done.","state":"done","seconds":0.0,"data":{}}');
INSERT INTO public.steps VALUES ('daed1f4b2a4d', 20, '{"number":20,"at":"2026-12-31T16:30:53.040673Z","agent":"planner","phase":"act","subtask":"province","text":"5 keys","state":"done","seconds":0.0,"data":{}}');
INSERT INTO public.steps VALUES ('daed1f4b2a4d', 21, '{"number":21,"at":"2026-12-31T16:30:53.082059Z","agent":"executor","phase":"act","subtask":"Loss","text":"4 rows","state":"running","seconds":0.1566,"data":{"sql":"SELECT * FROM (\nSELECT pop, max(loss) AS pct FROM metrics WHERE (ts >= {start:DateTime(''UTC'')} AND ts < {end:DateTime(''UTC'')}) GROUP BY pop\n) WHERE `pop` IN {whyset_keys:Array(String)}","failed":false}}');
INSERT INTO public.steps VALUES ('daed1f4b2a4d', 22, '{"number":22,"at":"2026-12-31T16:30:53.098928Z","agent":"planner","phase":"act","subtask":"Loss","text":"4 keys","state":"done","seconds":0.0,"data":{}}');
INSERT INTO public.steps VALUES ('daed1f4b2a4d', 23, '{"number":23,"at":"2026-12-31T16:30:53.108622Z","agent":"executor","phase":"act","subtask":"Change","text":"1 rows","state":"running","seconds":0.2016,"data":{"sql":"SELECT pop, ticket, at FROM tickets","failed":false}}');
INSERT INTO public.steps VALUES ('daed1f4b2a4d', 24, '{"number":24,"at":"2026-12-31T16:30:53.113764Z","agent":"planner","phase":"act","subtask":"Change","text":"1 key","state":"done","seconds":0.0,"data":{}}');
INSERT INTO public.steps VALUES ('daed1f4b2a4d', 25, '{"number":25,"at":"2026-12-31T16:30:53.121832Z","agent":"planner","phase":"act","subtask":"grouping","text":"4 verdicts; the checker agrees.","state":"done","seconds":0.0018,"data":{}}');
INSERT INTO public.steps VALUES ('daed1f4b2a4d', 26, '{"number":26,"at":"2026-12-31T16:30:53.127416Z","agent":"executor","phase":"think","subtask":"signals","text":"Run the SQL as written.","state":"running","seconds":0.0,"data":{}}');
INSERT INTO public.steps VALUES ('daed1f4b2a4d', 27, '{"number":27,"at":"2026-12-31T16:30:53.154327Z","agent":"executor","phase":"act","subtask":"signals","text":"3 rows","state":"running","seconds":0.0267,"data":{"sql":"DESCRIBE (\nSELECT pop, ts, traffic FROM metrics WHERE ts >= {start:DateTime(''UTC'')} AND ts < {end:DateTime(''UTC'')}\n)","failed":false}}');
INSERT INTO public.steps VALUES ('daed1f4b2a4d', 28, '{"number":28,"at":"2026-12-31T16:30:53.155650Z","agent":"executor","phase":"think","subtask":"signals","text":"Run the SQL as written.","state":"running","seconds":0.0,"data":{}}');
INSERT INTO public.steps VALUES ('daed1f4b2a4d', 29, '{"number":29,"at":"2026-12-31T16:30:53.176066Z","agent":"executor","phase":"act","subtask":"signals","text":"5 rows","state":"running","seconds":0.0203,"data":{"sql":"SELECT `pop`, count() FROM (\nSELECT * FROM (\nSELECT pop, ts, traffic FROM metrics WHERE ts >= {start:DateTime(''UTC'')} AND ts < {end:DateTime(''UTC'')}\n) WHERE `pop` IN {whyset_keys:Array(String)}\n) WHERE toUnixTimestamp(toDateTime(`ts`)) >= 1772344800.0 AND toUnixTimestamp(toDateTime(`ts`)) < 1772352600.0 GROUP BY `pop`","failed":false}}');
INSERT INTO public.steps VALUES ('daed1f4b2a4d', 30, '{"number":30,"at":"2026-12-31T16:30:53.176450Z","agent":"executor","phase":"think","subtask":"signals","text":"Run the SQL as written.","state":"running","seconds":0.0,"data":{}}');
INSERT INTO public.steps VALUES ('daed1f4b2a4d', 31, '{"number":31,"at":"2026-12-31T16:30:53.213478Z","agent":"executor","phase":"act","subtask":"signals","text":"5 rows","state":"running","seconds":0.0369,"data":{"sql":"SELECT `pop`, groupArray(whyset_0), groupArray(whyset_1) FROM (SELECT `pop`, min(toUnixTimestamp(toDateTime(`ts`))) AS whyset_0, ifNull(avg(toFloat64(`traffic`)), nan) AS whyset_1 FROM (\nSELECT * FROM (\nSELECT pop, ts, traffic FROM metrics WHERE ts >= {start:DateTime(''UTC'')} AND ts < {end:DateTime(''UTC'')}\n) WHERE `pop` IN {whyset_keys:Array(String)}\n) WHERE toUnixTimestamp(toDateTime(`ts`)) >= 1772344800.0 AND toUnixTimestamp(toDateTime(`ts`)) < 1772352600.0 GROUP BY `pop`, floor((toUnixTimestamp(toDateTime(`ts`)) - 1772344800.0) / 40.0)) GROUP BY `pop`","failed":false}}');
INSERT INTO public.steps VALUES ('af88c8ddb970', 10, '{"number":10,"at":"2026-12-31T16:30:53.815966Z","agent":"planner","phase":"act","subtask":"告警","text":"1 key","state":"done","seconds":0.0,"data":{}}');
INSERT INTO public.steps VALUES ('af88c8ddb970', 11, '{"number":11,"at":"2026-12-31T16:30:53.818131Z","agent":"planner","phase":"think","subtask":"plan","text":"These can still change a verdict: 时延.","state":"running","seconds":0.0,"data":{"wave":["时延"]}}');
INSERT INTO public.steps VALUES ('af88c8ddb970', 12, '{"number":12,"at":"2026-12-31T16:30:53.821812Z","agent":"executor","phase":"think","subtask":"freshness of probes","text":"Run the SQL as written.","state":"running","seconds":0.0,"data":{}}');
INSERT INTO public.steps VALUES ('af88c8ddb970', 13, '{"number":13,"at":"2026-12-31T16:30:53.847040Z","agent":"executor","phase":"act","subtask":"freshness of probes","text":"1 rows","state":"running","seconds":0.0251,"data":{"sql":"SELECT whyset_words, groupArray(tuple(whyset_key0)) FROM (SELECT pop AS whyset_key0, [groupBitOrIf(bitShiftLeft(toUInt64(1), intDiv(toUInt32(toUInt32(toDateTime(ts)) - 1772347800), 60) % 64), intDiv(intDiv(toUInt32(toUInt32(toDateTime(ts)) - 1772347800), 60), 64) = 0), groupBitOrIf(bitShiftLeft(toUInt64(1), intDiv(toUInt32(toUInt32(toDateTime(ts)) - 1772347800), 60) % 64), intDiv(intDiv(toUInt32(toUInt32(toDateTime(ts)) - 1772347800), 60), 64) = 1)] AS whyset_words FROM probes WHERE (((ts) >= toDateTime(1772347800, ''UTC'') AND (ts) < toDateTime(1772352780, ''UTC''))) AND toString(pop) IN {whyset_keys:Array(String)} GROUP BY whyset_key0) GROUP BY whyset_words","failed":false}}');
INSERT INTO public.steps VALUES ('af88c8ddb970', 14, '{"number":14,"at":"2026-12-31T16:30:53.847113Z","agent":"executor","phase":"think","subtask":"freshness of probes","text":"Done.","state":"done","seconds":0.0,"data":{}}');
INSERT INTO public.steps VALUES ('af88c8ddb970', 15, '{"number":15,"at":"2026-12-31T16:30:53.847433Z","agent":"executor","phase":"think","subtask":"freshness of probes","text":"Run the SQL as written.","state":"running","seconds":0.0,"data":{}}');
INSERT INTO public.steps VALUES ('af88c8ddb970', 21, '{"number":21,"at":"2026-12-31T16:30:53.898684Z","agent":"planner","phase":"act","subtask":"时延","text":"数据已停更或有缺口：probes 自 2026-03-01 07:39+00:00 之后没有数据。平时每 1 分钟就有数据。","state":"unknown","seconds":0.0,"data":{}}');
INSERT INTO public.steps VALUES ('af88c8ddb970', 22, '{"number":22,"at":"2026-12-31T16:30:53.900712Z","agent":"planner","phase":"act","subtask":"grouping","text":"1 verdict; the checker agrees.","state":"done","seconds":0.0006,"data":{}}');
INSERT INTO public.steps VALUES ('1af749723d0d', 10, '{"number":10,"at":"2026-12-31T16:30:54.461669Z","agent":"planner","phase":"act","subtask":"告警","text":"0 keys","state":"done","seconds":0.0,"data":{}}');
INSERT INTO public.steps VALUES ('e9c5dfeaa183', 1, '{"number":1,"at":"2026-12-31T16:30:54.487988Z","agent":"planner","phase":"think","subtask":"plan","text":"Fetch 告警 first: if it is empty, nothing else is needed.","state":"running","seconds":0.0,"data":{"wave":["告警"]}}');
INSERT INTO public.steps VALUES ('e9c5dfeaa183', 2, '{"number":2,"at":"2026-12-31T16:30:54.488728Z","agent":"executor","phase":"think","subtask":"freshness of metrics","text":"Run the SQL as written.","state":"running","seconds":0.0,"data":{}}');
INSERT INTO public.steps VALUES ('e9c5dfeaa183', 3, '{"number":3,"at":"2026-12-31T16:30:54.497431Z","agent":"executor","phase":"act","subtask":"freshness of metrics","text":"Unknown expression identifier `domain`. In scope SELECT domain AS whyset_key0, pop AS whyset_key1, [groupBitOrIf(bitShiftLeft(toUInt64(1), intDiv(toUInt32(toUInt32(toDateTime(ts)) - 1772345400), 60) % 64), intDiv(intDiv(toUInt32(toUInt32(toDateTime(ts)) - 1772345400), 60), 64) = 0), groupBitOrIf(bitShiftLeft(toUInt64(1), intDiv(toUInt32(toUInt32(toDateTime(ts)) - 1772345400), 60) % 64), intDiv(intDiv(toUInt32(toUInt32(toDateTime(ts)) - 1772345400), 60), 64) = 1)] AS whyset_words FROM metrics WHERE (((ts) >= toDateTime(1772345400, ''UTC'')) AND ((ts) < toDateTime(1772350380, ''UTC''))) GROUP BY whyset_key0, whyset_key1. (UNKNOWN_IDENTIFIER) Call describe_table to see the columns and their types.","state":"running","seconds":0.0086,"data":{"sql":"SELECT whyset_words, groupArray(tuple(whyset_key0, whyset_key1)) FROM (SELECT \"domain\" AS whyset_key0, pop AS whyset_key1, [groupBitOrIf(bitShiftLeft(toUInt64(1), intDiv(toUInt32(toUInt32(toDateTime(ts)) - 1772345400), 60) % 64), intDiv(intDiv(toUInt32(toUInt32(toDateTime(ts)) - 1772345400), 60), 64) = 0), groupBitOrIf(bitShiftLeft(toUInt64(1), intDiv(toUInt32(toUInt32(toDateTime(ts)) - 1772345400), 60) % 64), intDiv(intDiv(toUInt32(toUInt32(toDateTime(ts)) - 1772345400), 60), 64) = 1)] AS whyset_words FROM metrics WHERE (((ts) >= toDateTime(1772345400, ''UTC'') AND (ts) < toDateTime(1772350380, ''UTC''))) GROUP BY whyset_key0, whyset_key1) GROUP BY whyset_words","failed":true}}');
INSERT INTO public.steps VALUES ('e9c5dfeaa183', 4, '{"number":4,"at":"2026-12-31T16:30:54.497499Z","agent":"executor","phase":"think","subtask":"freshness of metrics","text":"Unknown expression identifier `domain`. In scope SELECT domain AS whyset_key0, pop AS whyset_key1, [groupBitOrIf(bitShiftLeft(toUInt64(1), intDiv(toUInt32(toUInt32(toDateTime(ts)) - 1772345400), 60) % 64), intDiv(intDiv(toUInt32(toUInt32(toDateTime(ts)) - 1772345400), 60), 64) = 0), groupBitOrIf(bitShiftLeft(toUInt64(1), intDiv(toUInt32(toUInt32(toDateTime(ts)) - 1772345400), 60) % 64), intDiv(intDiv(toUInt32(toUInt32(toDateTime(ts)) - 1772345400), 60), 64) = 1)] AS whyset_words FROM metrics WHERE (((ts) >= toDateTime(1772345400, ''UTC'')) AND ((ts) < toDateTime(1772350380, ''UTC''))) GROUP BY whyset_key0, whyset_key1. (UNKNOWN_IDENTIFIER)","state":"unknown","seconds":0.0,"data":{}}');
INSERT INTO public.steps VALUES ('daed1f4b2a4d', 32, '{"number":32,"at":"2026-12-31T16:30:53.223189Z","agent":"executor","phase":"think","subtask":"signals","text":"Done.","state":"done","seconds":0.0,"data":{}}');
INSERT INTO public.steps VALUES ('daed1f4b2a4d', 33, '{"number":33,"at":"2026-12-31T16:30:53.224594Z","agent":"planner","phase":"act","subtask":"leads","text":"3 for the 1 key left to a person.","state":"done","seconds":0.0,"data":{}}');
INSERT INTO public.steps VALUES ('af88c8ddb970', 1, '{"number":1,"at":"2026-12-31T16:30:53.753789Z","agent":"planner","phase":"think","subtask":"plan","text":"Fetch 告警 first: if it is empty, nothing else is needed.","state":"running","seconds":0.0,"data":{"wave":["告警"]}}');
INSERT INTO public.steps VALUES ('af88c8ddb970', 2, '{"number":2,"at":"2026-12-31T16:30:53.758585Z","agent":"executor","phase":"think","subtask":"freshness of metrics","text":"Run the SQL as written.","state":"running","seconds":0.0,"data":{}}');
INSERT INTO public.steps VALUES ('af88c8ddb970', 3, '{"number":3,"at":"2026-12-31T16:30:53.772427Z","agent":"executor","phase":"act","subtask":"freshness of metrics","text":"Unknown expression identifier `domain`. In scope SELECT domain AS whyset_key0, pop AS whyset_key1, [groupBitOrIf(bitShiftLeft(toUInt64(1), intDiv(toUInt32(toUInt32(toDateTime(ts)) - 1772347800), 60) % 64), intDiv(intDiv(toUInt32(toUInt32(toDateTime(ts)) - 1772347800), 60), 64) = 0), groupBitOrIf(bitShiftLeft(toUInt64(1), intDiv(toUInt32(toUInt32(toDateTime(ts)) - 1772347800), 60) % 64), intDiv(intDiv(toUInt32(toUInt32(toDateTime(ts)) - 1772347800), 60), 64) = 1)] AS whyset_words FROM metrics WHERE (((ts) >= toDateTime(1772347800, ''UTC'')) AND ((ts) < toDateTime(1772352780, ''UTC''))) GROUP BY whyset_key0, whyset_key1. (UNKNOWN_IDENTIFIER) Call describe_table to see the columns and their types.","state":"running","seconds":0.0137,"data":{"sql":"SELECT whyset_words, groupArray(tuple(whyset_key0, whyset_key1)) FROM (SELECT \"domain\" AS whyset_key0, pop AS whyset_key1, [groupBitOrIf(bitShiftLeft(toUInt64(1), intDiv(toUInt32(toUInt32(toDateTime(ts)) - 1772347800), 60) % 64), intDiv(intDiv(toUInt32(toUInt32(toDateTime(ts)) - 1772347800), 60), 64) = 0), groupBitOrIf(bitShiftLeft(toUInt64(1), intDiv(toUInt32(toUInt32(toDateTime(ts)) - 1772347800), 60) % 64), intDiv(intDiv(toUInt32(toUInt32(toDateTime(ts)) - 1772347800), 60), 64) = 1)] AS whyset_words FROM metrics WHERE (((ts) >= toDateTime(1772347800, ''UTC'') AND (ts) < toDateTime(1772352780, ''UTC''))) GROUP BY whyset_key0, whyset_key1) GROUP BY whyset_words","failed":true}}');
INSERT INTO public.steps VALUES ('af88c8ddb970', 4, '{"number":4,"at":"2026-12-31T16:30:53.772782Z","agent":"executor","phase":"think","subtask":"freshness of metrics","text":"Unknown expression identifier `domain`. In scope SELECT domain AS whyset_key0, pop AS whyset_key1, [groupBitOrIf(bitShiftLeft(toUInt64(1), intDiv(toUInt32(toUInt32(toDateTime(ts)) - 1772347800), 60) % 64), intDiv(intDiv(toUInt32(toUInt32(toDateTime(ts)) - 1772347800), 60), 64) = 0), groupBitOrIf(bitShiftLeft(toUInt64(1), intDiv(toUInt32(toUInt32(toDateTime(ts)) - 1772347800), 60) % 64), intDiv(intDiv(toUInt32(toUInt32(toDateTime(ts)) - 1772347800), 60), 64) = 1)] AS whyset_words FROM metrics WHERE (((ts) >= toDateTime(1772347800, ''UTC'')) AND ((ts) < toDateTime(1772352780, ''UTC''))) GROUP BY whyset_key0, whyset_key1. (UNKNOWN_IDENTIFIER)","state":"unknown","seconds":0.0,"data":{}}');
INSERT INTO public.steps VALUES ('af88c8ddb970', 5, '{"number":5,"at":"2026-12-31T16:30:53.772951Z","agent":"executor","phase":"think","subtask":"freshness of metrics","text":"Run the SQL as written.","state":"running","seconds":0.0,"data":{}}');
INSERT INTO public.steps VALUES ('af88c8ddb970', 6, '{"number":6,"at":"2026-12-31T16:30:53.792031Z","agent":"executor","phase":"act","subtask":"freshness of metrics","text":"1 rows","state":"running","seconds":0.019,"data":{"sql":"SELECT whyset_words, groupArray(whyset_key) FROM (SELECT [] AS whyset_key, arraySort(groupArray((whyset_word, whyset_bits))) AS whyset_words FROM (SELECT intDiv(intDiv(toUInt32(toDateTime(ts)), 60), 64) AS whyset_word, groupBitOr(bitShiftLeft(toUInt64(1), intDiv(toUInt32(toDateTime(ts)), 60) % 64)) AS whyset_bits FROM metrics WHERE (((ts) >= toDateTime(1772347800, ''UTC'') AND (ts) < toDateTime(1772352780, ''UTC''))) GROUP BY whyset_word) GROUP BY whyset_key) GROUP BY whyset_words","failed":false}}');
INSERT INTO public.steps VALUES ('af88c8ddb970', 7, '{"number":7,"at":"2026-12-31T16:30:53.792093Z","agent":"executor","phase":"think","subtask":"freshness of metrics","text":"Done.","state":"done","seconds":0.0,"data":{}}');
INSERT INTO public.steps VALUES ('af88c8ddb970', 8, '{"number":8,"at":"2026-12-31T16:30:53.792506Z","agent":"executor","phase":"think","subtask":"告警","text":"Run the SQL as written.","state":"running","seconds":0.0,"data":{}}');
INSERT INTO public.steps VALUES ('af88c8ddb970', 9, '{"number":9,"at":"2026-12-31T16:30:53.812064Z","agent":"executor","phase":"act","subtask":"告警","text":"1 rows","state":"running","seconds":0.0195,"data":{"sql":"SELECT DISTINCT ''shop.example.test'' AS domain, pop FROM metrics\nWHERE ts >= {start:DateTime(''UTC'')} AND ts < {end:DateTime(''UTC'')} AND traffic < 20","failed":false}}');
INSERT INTO public.steps VALUES ('af88c8ddb970', 16, '{"number":16,"at":"2026-12-31T16:30:53.871261Z","agent":"executor","phase":"act","subtask":"freshness of probes","text":"1 rows","state":"running","seconds":0.0237,"data":{"sql":"SELECT whyset_words, groupArray(whyset_key) FROM (SELECT [] AS whyset_key, arraySort(groupArray((whyset_word, whyset_bits))) AS whyset_words FROM (SELECT intDiv(intDiv(toUInt32(toDateTime(ts)), 60), 64) AS whyset_word, groupBitOr(bitShiftLeft(toUInt64(1), intDiv(toUInt32(toDateTime(ts)), 60) % 64)) AS whyset_bits FROM probes WHERE (((ts) >= toDateTime(1772347800, ''UTC'') AND (ts) < toDateTime(1772352780, ''UTC''))) GROUP BY whyset_word) GROUP BY whyset_key) GROUP BY whyset_words","failed":false}}');
INSERT INTO public.steps VALUES ('af88c8ddb970', 17, '{"number":17,"at":"2026-12-31T16:30:53.871338Z","agent":"executor","phase":"think","subtask":"freshness of probes","text":"Done.","state":"done","seconds":0.0,"data":{}}');
INSERT INTO public.steps VALUES ('af88c8ddb970', 18, '{"number":18,"at":"2026-12-31T16:30:53.871637Z","agent":"executor","phase":"think","subtask":"freshness of probes","text":"Run the SQL as written.","state":"running","seconds":0.0,"data":{}}');
INSERT INTO public.steps VALUES ('af88c8ddb970', 19, '{"number":19,"at":"2026-12-31T16:30:53.889884Z","agent":"executor","phase":"act","subtask":"freshness of probes","text":"1 rows","state":"running","seconds":0.0182,"data":{"sql":"SELECT whyset_words, groupArray(whyset_key) FROM (SELECT [] AS whyset_key, arraySort(groupArray((whyset_word, whyset_bits))) AS whyset_words FROM (SELECT intDiv(intDiv(toUInt32(toDateTime(ts)), 60), 64) AS whyset_word, groupBitOr(bitShiftLeft(toUInt64(1), intDiv(toUInt32(toDateTime(ts)), 60) % 64)) AS whyset_bits FROM probes WHERE (((ts) >= toDateTime(1771056000, ''UTC'') AND (ts) < toDateTime(1772439000, ''UTC''))) GROUP BY whyset_word) GROUP BY whyset_key) GROUP BY whyset_words","failed":false}}');
INSERT INTO public.steps VALUES ('af88c8ddb970', 20, '{"number":20,"at":"2026-12-31T16:30:53.889946Z","agent":"executor","phase":"think","subtask":"freshness of probes","text":"Done.","state":"done","seconds":0.0,"data":{}}');
INSERT INTO public.steps VALUES ('702e0b8c2ba5', 1, '{"number":1,"at":"2026-12-31T16:30:54.152487Z","agent":"planner","phase":"think","subtask":"plan","text":"Search 2 windows, and diagnose those that alert.","state":"running","seconds":0.0,"data":{}}');
INSERT INTO public.steps VALUES ('702e0b8c2ba5', 2, '{"number":2,"at":"2026-12-31T16:30:54.367274Z","agent":"planner","phase":"act","subtask":"search","text":"1 incident; the checker agrees.","state":"done","seconds":0.0,"data":{}}');
INSERT INTO public.steps VALUES ('1af749723d0d', 1, '{"number":1,"at":"2026-12-31T16:30:54.393672Z","agent":"planner","phase":"think","subtask":"plan","text":"Fetch 告警 first: if it is empty, nothing else is needed.","state":"running","seconds":0.0,"data":{"wave":["告警"]}}');
INSERT INTO public.steps VALUES ('1af749723d0d', 2, '{"number":2,"at":"2026-12-31T16:30:54.394296Z","agent":"executor","phase":"think","subtask":"freshness of metrics","text":"Run the SQL as written.","state":"running","seconds":0.0,"data":{}}');
INSERT INTO public.steps VALUES ('1af749723d0d', 3, '{"number":3,"at":"2026-12-31T16:30:54.409970Z","agent":"executor","phase":"act","subtask":"freshness of metrics","text":"Unknown expression identifier `domain`. In scope SELECT domain AS whyset_key0, pop AS whyset_key1, [groupBitOrIf(bitShiftLeft(toUInt64(1), intDiv(toUInt32(toUInt32(toDateTime(ts)) - 1772345400), 60) % 64), intDiv(intDiv(toUInt32(toUInt32(toDateTime(ts)) - 1772345400), 60), 64) = 0), groupBitOrIf(bitShiftLeft(toUInt64(1), intDiv(toUInt32(toUInt32(toDateTime(ts)) - 1772345400), 60) % 64), intDiv(intDiv(toUInt32(toUInt32(toDateTime(ts)) - 1772345400), 60), 64) = 1)] AS whyset_words FROM metrics WHERE (((ts) >= toDateTime(1772345400, ''UTC'')) AND ((ts) < toDateTime(1772350380, ''UTC''))) GROUP BY whyset_key0, whyset_key1. (UNKNOWN_IDENTIFIER) Call describe_table to see the columns and their types.","state":"running","seconds":0.0155,"data":{"sql":"SELECT whyset_words, groupArray(tuple(whyset_key0, whyset_key1)) FROM (SELECT \"domain\" AS whyset_key0, pop AS whyset_key1, [groupBitOrIf(bitShiftLeft(toUInt64(1), intDiv(toUInt32(toUInt32(toDateTime(ts)) - 1772345400), 60) % 64), intDiv(intDiv(toUInt32(toUInt32(toDateTime(ts)) - 1772345400), 60), 64) = 0), groupBitOrIf(bitShiftLeft(toUInt64(1), intDiv(toUInt32(toUInt32(toDateTime(ts)) - 1772345400), 60) % 64), intDiv(intDiv(toUInt32(toUInt32(toDateTime(ts)) - 1772345400), 60), 64) = 1)] AS whyset_words FROM metrics WHERE (((ts) >= toDateTime(1772345400, ''UTC'') AND (ts) < toDateTime(1772350380, ''UTC''))) GROUP BY whyset_key0, whyset_key1) GROUP BY whyset_words","failed":true}}');
INSERT INTO public.steps VALUES ('1af749723d0d', 4, '{"number":4,"at":"2026-12-31T16:30:54.410055Z","agent":"executor","phase":"think","subtask":"freshness of metrics","text":"Unknown expression identifier `domain`. In scope SELECT domain AS whyset_key0, pop AS whyset_key1, [groupBitOrIf(bitShiftLeft(toUInt64(1), intDiv(toUInt32(toUInt32(toDateTime(ts)) - 1772345400), 60) % 64), intDiv(intDiv(toUInt32(toUInt32(toDateTime(ts)) - 1772345400), 60), 64) = 0), groupBitOrIf(bitShiftLeft(toUInt64(1), intDiv(toUInt32(toUInt32(toDateTime(ts)) - 1772345400), 60) % 64), intDiv(intDiv(toUInt32(toUInt32(toDateTime(ts)) - 1772345400), 60), 64) = 1)] AS whyset_words FROM metrics WHERE (((ts) >= toDateTime(1772345400, ''UTC'')) AND ((ts) < toDateTime(1772350380, ''UTC''))) GROUP BY whyset_key0, whyset_key1. (UNKNOWN_IDENTIFIER)","state":"unknown","seconds":0.0,"data":{}}');
INSERT INTO public.steps VALUES ('1af749723d0d', 5, '{"number":5,"at":"2026-12-31T16:30:54.410180Z","agent":"executor","phase":"think","subtask":"freshness of metrics","text":"Run the SQL as written.","state":"running","seconds":0.0,"data":{}}');
INSERT INTO public.steps VALUES ('1af749723d0d', 6, '{"number":6,"at":"2026-12-31T16:30:54.430656Z","agent":"executor","phase":"act","subtask":"freshness of metrics","text":"1 rows","state":"running","seconds":0.0204,"data":{"sql":"SELECT whyset_words, groupArray(whyset_key) FROM (SELECT [] AS whyset_key, arraySort(groupArray((whyset_word, whyset_bits))) AS whyset_words FROM (SELECT intDiv(intDiv(toUInt32(toDateTime(ts)), 60), 64) AS whyset_word, groupBitOr(bitShiftLeft(toUInt64(1), intDiv(toUInt32(toDateTime(ts)), 60) % 64)) AS whyset_bits FROM metrics WHERE (((ts) >= toDateTime(1772345400, ''UTC'') AND (ts) < toDateTime(1772350380, ''UTC''))) GROUP BY whyset_word) GROUP BY whyset_key) GROUP BY whyset_words","failed":false}}');
INSERT INTO public.steps VALUES ('1af749723d0d', 7, '{"number":7,"at":"2026-12-31T16:30:54.430714Z","agent":"executor","phase":"think","subtask":"freshness of metrics","text":"Done.","state":"done","seconds":0.0,"data":{}}');
INSERT INTO public.steps VALUES ('1af749723d0d', 8, '{"number":8,"at":"2026-12-31T16:30:54.431011Z","agent":"executor","phase":"think","subtask":"告警","text":"Run the SQL as written.","state":"running","seconds":0.0,"data":{}}');
INSERT INTO public.steps VALUES ('1af749723d0d', 9, '{"number":9,"at":"2026-12-31T16:30:54.457866Z","agent":"executor","phase":"act","subtask":"告警","text":"0 rows","state":"running","seconds":0.0268,"data":{"sql":"SELECT DISTINCT ''shop.example.test'' AS domain, pop FROM metrics\nWHERE ts >= {start:DateTime(''UTC'')} AND ts < {end:DateTime(''UTC'')} AND traffic < 20","failed":false}}');
INSERT INTO public.steps VALUES ('1af749723d0d', 11, '{"number":11,"at":"2026-12-31T16:30:54.464340Z","agent":"planner","phase":"act","subtask":"时延","text":"It can''t change a verdict.","state":"skipped","seconds":0.0,"data":{}}');
INSERT INTO public.steps VALUES ('1af749723d0d', 12, '{"number":12,"at":"2026-12-31T16:30:54.465537Z","agent":"planner","phase":"act","subtask":"grouping","text":"0 verdicts; the checker agrees.","state":"done","seconds":0.0005,"data":{}}');
INSERT INTO public.steps VALUES ('e9c5dfeaa183', 10, '{"number":10,"at":"2026-12-31T16:30:54.516306Z","agent":"planner","phase":"act","subtask":"告警","text":"0 keys","state":"done","seconds":0.0,"data":{}}');
INSERT INTO public.steps VALUES ('fa908fd3e6b1', 1, '{"number":1,"at":"2026-12-31T16:30:54.533685Z","agent":"planner","phase":"think","subtask":"plan","text":"Fetch 告警 first: if it is empty, nothing else is needed.","state":"running","seconds":0.0,"data":{"wave":["告警"]}}');
INSERT INTO public.steps VALUES ('fa908fd3e6b1', 2, '{"number":2,"at":"2026-12-31T16:30:54.534281Z","agent":"executor","phase":"think","subtask":"freshness of metrics","text":"Run the SQL as written.","state":"running","seconds":0.0,"data":{}}');
INSERT INTO public.steps VALUES ('fa908fd3e6b1', 3, '{"number":3,"at":"2026-12-31T16:30:54.546123Z","agent":"executor","phase":"act","subtask":"freshness of metrics","text":"Unknown expression identifier `domain`. In scope SELECT domain AS whyset_key0, pop AS whyset_key1, [groupBitOrIf(bitShiftLeft(toUInt64(1), intDiv(toUInt32(toUInt32(toDateTime(ts)) - 1772356200), 60) % 64), intDiv(intDiv(toUInt32(toUInt32(toDateTime(ts)) - 1772356200), 60), 64) = 0), groupBitOrIf(bitShiftLeft(toUInt64(1), intDiv(toUInt32(toUInt32(toDateTime(ts)) - 1772356200), 60) % 64), intDiv(intDiv(toUInt32(toUInt32(toDateTime(ts)) - 1772356200), 60), 64) = 1)] AS whyset_words FROM metrics WHERE (((ts) >= toDateTime(1772356200, ''UTC'')) AND ((ts) < toDateTime(1772361180, ''UTC''))) GROUP BY whyset_key0, whyset_key1. (UNKNOWN_IDENTIFIER) Call describe_table to see the columns and their types.","state":"running","seconds":0.0112,"data":{"sql":"SELECT whyset_words, groupArray(tuple(whyset_key0, whyset_key1)) FROM (SELECT \"domain\" AS whyset_key0, pop AS whyset_key1, [groupBitOrIf(bitShiftLeft(toUInt64(1), intDiv(toUInt32(toUInt32(toDateTime(ts)) - 1772356200), 60) % 64), intDiv(intDiv(toUInt32(toUInt32(toDateTime(ts)) - 1772356200), 60), 64) = 0), groupBitOrIf(bitShiftLeft(toUInt64(1), intDiv(toUInt32(toUInt32(toDateTime(ts)) - 1772356200), 60) % 64), intDiv(intDiv(toUInt32(toUInt32(toDateTime(ts)) - 1772356200), 60), 64) = 1)] AS whyset_words FROM metrics WHERE (((ts) >= toDateTime(1772356200, ''UTC'') AND (ts) < toDateTime(1772361180, ''UTC''))) GROUP BY whyset_key0, whyset_key1) GROUP BY whyset_words","failed":true}}');
INSERT INTO public.steps VALUES ('d4b00acb8021', 14, '{"number":14,"at":"2026-12-31T16:30:55.940020Z","agent":"planner","phase":"think","subtask":"plan","text":"These can still change a verdict: Loss, Change, province, parent.","state":"running","seconds":0.0,"data":{"wave":["Loss","Change","province","parent"]}}');
INSERT INTO public.steps VALUES ('e9c5dfeaa183', 5, '{"number":5,"at":"2026-12-31T16:30:54.497603Z","agent":"executor","phase":"think","subtask":"freshness of metrics","text":"Run the SQL as written.","state":"running","seconds":0.0,"data":{}}');
INSERT INTO public.steps VALUES ('e9c5dfeaa183', 6, '{"number":6,"at":"2026-12-31T16:30:54.509814Z","agent":"executor","phase":"act","subtask":"freshness of metrics","text":"1 rows","state":"running","seconds":0.0121,"data":{"sql":"SELECT whyset_words, groupArray(whyset_key) FROM (SELECT [] AS whyset_key, arraySort(groupArray((whyset_word, whyset_bits))) AS whyset_words FROM (SELECT intDiv(intDiv(toUInt32(toDateTime(ts)), 60), 64) AS whyset_word, groupBitOr(bitShiftLeft(toUInt64(1), intDiv(toUInt32(toDateTime(ts)), 60) % 64)) AS whyset_bits FROM metrics WHERE (((ts) >= toDateTime(1772345400, ''UTC'') AND (ts) < toDateTime(1772350380, ''UTC''))) GROUP BY whyset_word) GROUP BY whyset_key) GROUP BY whyset_words","failed":false}}');
INSERT INTO public.steps VALUES ('e9c5dfeaa183', 7, '{"number":7,"at":"2026-12-31T16:30:54.509873Z","agent":"executor","phase":"think","subtask":"freshness of metrics","text":"Done.","state":"done","seconds":0.0,"data":{}}');
INSERT INTO public.steps VALUES ('e9c5dfeaa183', 8, '{"number":8,"at":"2026-12-31T16:30:54.510167Z","agent":"executor","phase":"think","subtask":"告警","text":"Run the SQL as written.","state":"running","seconds":0.0,"data":{}}');
INSERT INTO public.steps VALUES ('e9c5dfeaa183', 9, '{"number":9,"at":"2026-12-31T16:30:54.512891Z","agent":"executor","phase":"act","subtask":"告警","text":"0 rows","state":"running","seconds":0.0027,"data":{"sql":"SELECT DISTINCT ''shop.example.test'' AS domain, pop FROM metrics\nWHERE ts >= {start:DateTime(''UTC'')} AND ts < {end:DateTime(''UTC'')} AND traffic < 20","failed":false}}');
INSERT INTO public.steps VALUES ('e9c5dfeaa183', 11, '{"number":11,"at":"2026-12-31T16:30:54.518532Z","agent":"planner","phase":"act","subtask":"时延","text":"It can''t change a verdict.","state":"skipped","seconds":0.0,"data":{}}');
INSERT INTO public.steps VALUES ('e9c5dfeaa183', 12, '{"number":12,"at":"2026-12-31T16:30:54.519346Z","agent":"planner","phase":"act","subtask":"grouping","text":"0 verdicts; the checker agrees.","state":"done","seconds":0.0003,"data":{}}');
INSERT INTO public.steps VALUES ('fa908fd3e6b1', 11, '{"number":11,"at":"2026-12-31T16:30:54.589457Z","agent":"planner","phase":"act","subtask":"告警","text":"数据已停更或有缺口：metrics 自 2026-03-01 08:59+00:00 之后没有数据。平时每 1 分钟就有数据。","state":"unknown","seconds":0.0,"data":{}}');
INSERT INTO public.steps VALUES ('d4b00acb8021', 12, '{"number":12,"at":"2026-12-31T16:30:55.932112Z","agent":"executor","phase":"act","subtask":"Alerting","text":"4 rows","state":"running","seconds":0.0722,"data":{"sql":"SELECT pop, min(ts) AS since FROM metrics\nWHERE ts >= {start:DateTime(''UTC'')} AND ts < {end:DateTime(''UTC'')} AND traffic < {floor:Float64} GROUP BY pop","failed":false}}');
INSERT INTO public.steps VALUES ('d4b00acb8021', 17, '{"number":17,"at":"2026-12-31T16:30:55.947451Z","agent":"planner","phase":"act","subtask":"province","text":"5 keys","state":"done","seconds":0.0,"data":{}}');
INSERT INTO public.steps VALUES ('d4b00acb8021', 18, '{"number":18,"at":"2026-12-31T16:30:55.949027Z","agent":"executor","phase":"think","subtask":"Loss","text":"Narrow it to 2 keys.","state":"running","seconds":0.0,"data":{}}');
INSERT INTO public.steps VALUES ('d4b00acb8021', 19, '{"number":19,"at":"2026-12-31T16:30:55.967264Z","agent":"executor","phase":"act","subtask":"parent","text":"5 rows","state":"running","seconds":0.0196,"data":{"sql":"SELECT pop, parent FROM pops","failed":false}}');
INSERT INTO public.steps VALUES ('d4b00acb8021', 22, '{"number":22,"at":"2026-12-31T16:30:55.981056Z","agent":"planner","phase":"act","subtask":"Change","text":"0 keys","state":"done","seconds":0.0,"data":{}}');
INSERT INTO public.steps VALUES ('d4b00acb8021', 23, '{"number":23,"at":"2026-12-31T16:30:55.982919Z","agent":"executor","phase":"act","subtask":"Loss","text":"2 rows","state":"running","seconds":0.0336,"data":{"sql":"SELECT * FROM (\nSELECT pop, max(loss) AS pct FROM metrics WHERE (ts >= {start:DateTime(''UTC'')} AND ts < {end:DateTime(''UTC'')}) GROUP BY pop\n) WHERE `pop` IN {whyset_keys:Array(String)}","failed":false}}');
INSERT INTO public.steps VALUES ('fa908fd3e6b1', 4, '{"number":4,"at":"2026-12-31T16:30:54.546228Z","agent":"executor","phase":"think","subtask":"freshness of metrics","text":"Unknown expression identifier `domain`. In scope SELECT domain AS whyset_key0, pop AS whyset_key1, [groupBitOrIf(bitShiftLeft(toUInt64(1), intDiv(toUInt32(toUInt32(toDateTime(ts)) - 1772356200), 60) % 64), intDiv(intDiv(toUInt32(toUInt32(toDateTime(ts)) - 1772356200), 60), 64) = 0), groupBitOrIf(bitShiftLeft(toUInt64(1), intDiv(toUInt32(toUInt32(toDateTime(ts)) - 1772356200), 60) % 64), intDiv(intDiv(toUInt32(toUInt32(toDateTime(ts)) - 1772356200), 60), 64) = 1)] AS whyset_words FROM metrics WHERE (((ts) >= toDateTime(1772356200, ''UTC'')) AND ((ts) < toDateTime(1772361180, ''UTC''))) GROUP BY whyset_key0, whyset_key1. (UNKNOWN_IDENTIFIER)","state":"unknown","seconds":0.0,"data":{}}');
INSERT INTO public.steps VALUES ('fa908fd3e6b1', 5, '{"number":5,"at":"2026-12-31T16:30:54.546481Z","agent":"executor","phase":"think","subtask":"freshness of metrics","text":"Run the SQL as written.","state":"running","seconds":0.0,"data":{}}');
INSERT INTO public.steps VALUES ('fa908fd3e6b1', 6, '{"number":6,"at":"2026-12-31T16:30:54.568932Z","agent":"executor","phase":"act","subtask":"freshness of metrics","text":"0 rows","state":"running","seconds":0.0223,"data":{"sql":"SELECT whyset_words, groupArray(whyset_key) FROM (SELECT [] AS whyset_key, arraySort(groupArray((whyset_word, whyset_bits))) AS whyset_words FROM (SELECT intDiv(intDiv(toUInt32(toDateTime(ts)), 60), 64) AS whyset_word, groupBitOr(bitShiftLeft(toUInt64(1), intDiv(toUInt32(toDateTime(ts)), 60) % 64)) AS whyset_bits FROM metrics WHERE (((ts) >= toDateTime(1772356200, ''UTC'') AND (ts) < toDateTime(1772361180, ''UTC''))) GROUP BY whyset_word) GROUP BY whyset_key) GROUP BY whyset_words","failed":false}}');
INSERT INTO public.steps VALUES ('fa908fd3e6b1', 7, '{"number":7,"at":"2026-12-31T16:30:54.568979Z","agent":"executor","phase":"think","subtask":"freshness of metrics","text":"Done.","state":"done","seconds":0.0,"data":{}}');
INSERT INTO public.steps VALUES ('fa908fd3e6b1', 8, '{"number":8,"at":"2026-12-31T16:30:54.569120Z","agent":"executor","phase":"think","subtask":"freshness of metrics","text":"Run the SQL as written.","state":"running","seconds":0.0,"data":{}}');
INSERT INTO public.steps VALUES ('fa908fd3e6b1', 9, '{"number":9,"at":"2026-12-31T16:30:54.583550Z","agent":"executor","phase":"act","subtask":"freshness of metrics","text":"1 rows","state":"running","seconds":0.0144,"data":{"sql":"SELECT whyset_words, groupArray(whyset_key) FROM (SELECT [] AS whyset_key, arraySort(groupArray((whyset_word, whyset_bits))) AS whyset_words FROM (SELECT intDiv(intDiv(toUInt32(toDateTime(ts)), 60), 64) AS whyset_word, groupBitOr(bitShiftLeft(toUInt64(1), intDiv(toUInt32(toDateTime(ts)), 60) % 64)) AS whyset_bits FROM metrics WHERE (((ts) >= toDateTime(1771064400, ''UTC'') AND (ts) < toDateTime(1772447400, ''UTC''))) GROUP BY whyset_word) GROUP BY whyset_key) GROUP BY whyset_words","failed":false}}');
INSERT INTO public.steps VALUES ('fa908fd3e6b1', 10, '{"number":10,"at":"2026-12-31T16:30:54.583601Z","agent":"executor","phase":"think","subtask":"freshness of metrics","text":"Done.","state":"done","seconds":0.0,"data":{}}');
INSERT INTO public.steps VALUES ('fa908fd3e6b1', 12, '{"number":12,"at":"2026-12-31T16:30:54.592654Z","agent":"planner","phase":"act","subtask":"时延","text":"It can''t change a verdict.","state":"skipped","seconds":0.0,"data":{}}');
INSERT INTO public.steps VALUES ('fa908fd3e6b1', 13, '{"number":13,"at":"2026-12-31T16:30:54.593126Z","agent":"planner","phase":"act","subtask":"grouping","text":"Nothing to group, since 告警 is unknown.","state":"done","seconds":0.0,"data":{}}');
INSERT INTO public.steps VALUES ('d4b00acb8021', 1, '{"number":1,"at":"2026-12-31T16:30:55.800712Z","agent":"planner","phase":"think","subtask":"plan","text":"Fetch Alerting first: if it is empty, nothing else is needed.","state":"running","seconds":0.0,"data":{"wave":["Alerting"]}}');
INSERT INTO public.steps VALUES ('d4b00acb8021', 2, '{"number":2,"at":"2026-12-31T16:30:55.800982Z","agent":"executor","phase":"think","subtask":"dimensions","text":"Run the SQL as written.","state":"running","seconds":0.0,"data":{}}');
INSERT INTO public.steps VALUES ('d4b00acb8021', 3, '{"number":3,"at":"2026-12-31T16:30:55.810760Z","agent":"executor","phase":"act","subtask":"dimensions","text":"5 rows","state":"running","seconds":0.0097,"data":{"sql":"SELECT pop, isp, province FROM pops","failed":false}}');
INSERT INTO public.steps VALUES ('d4b00acb8021', 4, '{"number":4,"at":"2026-12-31T16:30:55.810830Z","agent":"executor","phase":"think","subtask":"dimensions","text":"Done.","state":"done","seconds":0.0,"data":{}}');
INSERT INTO public.steps VALUES ('d4b00acb8021', 5, '{"number":5,"at":"2026-12-31T16:30:55.811689Z","agent":"executor","phase":"think","subtask":"freshness of metrics","text":"Run the SQL as written.","state":"running","seconds":0.0,"data":{}}');
INSERT INTO public.steps VALUES ('d4b00acb8021', 6, '{"number":6,"at":"2026-12-31T16:30:55.837180Z","agent":"executor","phase":"act","subtask":"freshness of metrics","text":"1 rows","state":"running","seconds":0.0254,"data":{"sql":"SELECT whyset_words, groupArray(tuple(whyset_key0)) FROM (SELECT pop AS whyset_key0, [groupBitOrIf(bitShiftLeft(toUInt64(1), intDiv(toUInt32(toUInt32(toDateTime(ts)) - 1772347740), 60) % 64), intDiv(intDiv(toUInt32(toUInt32(toDateTime(ts)) - 1772347740), 60), 64) = 0), groupBitOrIf(bitShiftLeft(toUInt64(1), intDiv(toUInt32(toUInt32(toDateTime(ts)) - 1772347740), 60) % 64), intDiv(intDiv(toUInt32(toUInt32(toDateTime(ts)) - 1772347740), 60), 64) = 1)] AS whyset_words FROM metrics WHERE (((ts) >= toDateTime(1772347740, ''UTC'') AND (ts) < toDateTime(1772352720, ''UTC''))) GROUP BY whyset_key0) GROUP BY whyset_words","failed":false}}');
INSERT INTO public.steps VALUES ('d4b00acb8021', 7, '{"number":7,"at":"2026-12-31T16:30:55.837256Z","agent":"executor","phase":"think","subtask":"freshness of metrics","text":"Done.","state":"done","seconds":0.0,"data":{}}');
INSERT INTO public.steps VALUES ('d4b00acb8021', 8, '{"number":8,"at":"2026-12-31T16:30:55.837721Z","agent":"executor","phase":"think","subtask":"freshness of metrics","text":"Run the SQL as written.","state":"running","seconds":0.0,"data":{}}');
INSERT INTO public.steps VALUES ('d4b00acb8021', 9, '{"number":9,"at":"2026-12-31T16:30:55.859263Z","agent":"executor","phase":"act","subtask":"freshness of metrics","text":"1 rows","state":"running","seconds":0.0214,"data":{"sql":"SELECT groupArray(tuple(whyset_key0)) FROM (SELECT pop AS whyset_key0, count() FROM metrics WHERE (((ts) >= toDateTime(1772344740, ''UTC'') AND (ts) < toDateTime(1772345160, ''UTC'')) OR ((ts) >= toDateTime(1772341140, ''UTC'') AND (ts) < toDateTime(1772341560, ''UTC'')) OR ((ts) >= toDateTime(1772337540, ''UTC'') AND (ts) < toDateTime(1772337960, ''UTC'')) OR ((ts) >= toDateTime(1772333940, ''UTC'') AND (ts) < toDateTime(1772334360, ''UTC'')) OR ((ts) >= toDateTime(1772326740, ''UTC'') AND (ts) < toDateTime(1772327160, ''UTC'')) OR ((ts) >= toDateTime(1772305140, ''UTC'') AND (ts) < toDateTime(1772305560, ''UTC'')) OR ((ts) >= toDateTime(1772261940, ''UTC'') AND (ts) < toDateTime(1772262360, ''UTC'')) OR ((ts) >= toDateTime(1772089140, ''UTC'') AND (ts) < toDateTime(1772089560, ''UTC'')) OR ((ts) >= toDateTime(1771743540, ''UTC'') AND (ts) < toDateTime(1771743960, ''UTC''))) GROUP BY whyset_key0)","failed":false}}');
INSERT INTO public.steps VALUES ('d4b00acb8021', 10, '{"number":10,"at":"2026-12-31T16:30:55.859339Z","agent":"executor","phase":"think","subtask":"freshness of metrics","text":"Done.","state":"done","seconds":0.0,"data":{}}');
INSERT INTO public.steps VALUES ('d4b00acb8021', 11, '{"number":11,"at":"2026-12-31T16:30:55.859750Z","agent":"executor","phase":"think","subtask":"Alerting","text":"Run the SQL as written.","state":"running","seconds":0.0,"data":{}}');
INSERT INTO public.steps VALUES ('d4b00acb8021', 13, '{"number":13,"at":"2026-12-31T16:30:55.937764Z","agent":"planner","phase":"act","subtask":"Alerting","text":"2 keys","state":"done","seconds":0.0,"data":{}}');
INSERT INTO public.steps VALUES ('d4b00acb8021', 15, '{"number":15,"at":"2026-12-31T16:30:55.941529Z","agent":"executor","phase":"think","subtask":"Change","text":"Run it for all keys: it may spell some in another way.","state":"running","seconds":0.0,"data":{}}');
INSERT INTO public.steps VALUES ('d4b00acb8021', 16, '{"number":16,"at":"2026-12-31T16:30:55.941743Z","agent":"executor","phase":"think","subtask":"parent","text":"Run the SQL as written.","state":"running","seconds":0.0,"data":{}}');
INSERT INTO public.steps VALUES ('d4b00acb8021', 20, '{"number":20,"at":"2026-12-31T16:30:55.974525Z","agent":"planner","phase":"act","subtask":"parent","text":"5 keys","state":"done","seconds":0.0,"data":{}}');
INSERT INTO public.steps VALUES ('d4b00acb8021', 21, '{"number":21,"at":"2026-12-31T16:30:55.974869Z","agent":"executor","phase":"act","subtask":"Change","text":"1 rows","state":"running","seconds":0.0329,"data":{"sql":"SELECT pop, ticket, at FROM tickets","failed":false}}');
INSERT INTO public.steps VALUES ('d4b00acb8021', 24, '{"number":24,"at":"2026-12-31T16:30:55.989265Z","agent":"planner","phase":"act","subtask":"Loss","text":"2 keys","state":"done","seconds":0.0,"data":{}}');
INSERT INTO public.steps VALUES ('d4b00acb8021', 25, '{"number":25,"at":"2026-12-31T16:30:55.996090Z","agent":"planner","phase":"act","subtask":"grouping","text":"2 verdicts; the checker agrees.","state":"done","seconds":0.0016,"data":{}}');

INSERT INTO public.threads VALUES ('bf4386c7df9b59b4', 'on-call', NULL, 'why did traffic drop in 福建?', NULL, '', 0, '2026-12-31 16:30:56.047699');

INSERT INTO public.tokens VALUES ('7beabff8', 'on-call', 'admin', '57937dd90afde48dfe1a982e682e7551d7b53b8ec6df2c00f20d876d7ff58c58', 'setup', '2026-12-31 16:30:50.449349', NULL, '2026-12-31 16:30:50.93249', NULL, NULL);

INSERT INTO public.turns VALUES ('bf4386c7df9b59b4', 1, 'why did traffic drop in 福建?', 'I read this as: runbook drop, 2026-03-01 07:59 to 2026-03-01 08:09 (UTC); only province = 福建.

You gave no time, so this is the runbook''s latest window.

floor=70 · loss_pct=5 · lead=15m

2 alerting, 2 explained, 0 left for a person

## Incidents

| Cause | Culprit | Count | pop | Owner | Next action |
|---|---|---|---|---|---|
| Packet loss | province=福建 | 2 | fj-1, fj-2 | Network | Call the carrier |
| Backbone fault | parent=fj-1 | 1 | fj-2 |  |  |

## By pop

| pop | Causes | Evidence |
|---|---|---|
| fj-1 | Packet loss | 2026-03-01 08:00:00+00:00<br>line 43 · Loss.pct 8 \> 5 (loss_pct) · 2 of 2 POPs of 福建 in Alerting, 2 ≥ 2 · Loss: 8 |
| fj-2 | Packet loss, Backbone fault | 2026-03-01 08:00:00+00:00<br>line 43 · Loss.pct 8 \> 5 (loss_pct) · 2 of 2 POPs of 福建 in Alerting, 2 ≥ 2 · Loss: 8<br>line 44 · 2 of 3 hold: (parent ∈ Alerting), (max(Loss.pct) \> 2 \* 3) · parent fj-1 ∈ Alerting · max(Loss.pct) 8 \> 6 (2 \* 3) · Loss: 8 |

✓ Confirmed by the independent checker

run d4b00acb8021 · version 6c9fc665c6210746 · 3 tag queries, 0 model calls, 0.20 s

Run d4b00acb8021: whyset show d4b00acb8021 · /api/v1/runs/d4b00acb8021', 'diagnosis', 'd4b00acb8021', NULL, '{"context":{"reading":{"runbook":"drop","start":"2026-03-01T07:59:00Z","end":"2026-03-01T08:09:00Z","where":{"province":["福建"]},"exclude":{},"scenarios":[],"conditions":[],"has_time":false,"unused":[],"spelled":{},"settled":{},"asks":"why","against":null,"also":[],"places":[],"left_out":[]},"run":"d4b00acb8021","keys":["fj-1","fj-2"],"doubt":null,"is_open":false,"tally":null,"said":["Asker: why did traffic drop in 福建?"]},"language":"en","messages":[{"role":"user","content":"why did traffic drop in 福建?"},{"role":"assistant","content":"{\"runbook\": \"drop\", \"start\": \"2026-03-01T07:59:00+00:00\", \"end\": \"2026-03-01T08:09:00+00:00\", \"where\": {\"province\": [\"福建\"]}, \"exclude\": {}, \"status\": \"diagnosed\", \"causes\": {\"Packet loss\": {\"count\": 2, \"pop\": [\"fj-1\", \"fj-2\"]}, \"Backbone fault\": {\"count\": 1, \"pop\": [\"fj-2\"]}}}"}],"action":null}', '2026-12-31 16:30:56.047699');

INSERT INTO public.versions VALUES ('eb174a05dee992d2', '域名', '{"format":1,"runbook":{"name":"域名","description":"","key":"domain_pop","parts":["domain","pop"],"main":null,"window":"PT10M","delay":"PT0S","timezone":"UTC","language":null,"dimensions":null,"freshness":null,"catalogue":[],"aliases":{},"keywords":{},"value_aliases":{},"alerts":[{"alertname":"Errors"}],"causes":{},"impact":null,"metric":null,"relations":{},"params":{},"signals":[],"history":"PT6H","investigate":false,"tags":[{"by":[],"freshness":null,"params":{},"name":"告警","description":"","sql":"SELECT DISTINCT ''shop.example.test'' AS domain, pop FROM metrics\nWHERE ts >= {start:DateTime(''UTC'')} AND ts < {end:DateTime(''UTC'')} AND traffic < 20","line":9,"catalogue":null,"sql_by":null,"replaces":null},{"by":["pop"],"freshness":null,"params":{},"name":"时延","description":"","sql":"SELECT pop, max(rtt) AS ms FROM probes WHERE ts >= {start:DateTime(''UTC'')} AND ts < {end:DateTime(''UTC'')} GROUP BY pop","line":15,"catalogue":null,"sql_by":null,"replaces":null}],"rules":[[23,"如果 时延.ms 大于 100 则 线路拥塞"],[24,"否则 需人工确认"]],"translation":null,"notes":[],"field_lines":{"name":2,"key":3,"window":4,"alerts":5},"variant":"","overrides":{},"own_aliases":{},"shares_rules":false},"main":"告警","statements":[{"is":"Rule","step":"Step1","scope":{"is":"InTag","tag":"告警"},"when":{"is":"Compare","operator":">","left":{"is":"Field","tag":"时延","name":"ms","place":{"is":"Place","line":23,"column":4,"text":"时延.ms"}},"right":{"is":"Constant","value":100,"unit":""},"place":{"is":"Place","line":23,"column":4,"text":"时延.ms 大于 100"}},"cause":"线路拥塞","otherwise":false,"place":{"is":"Place","line":23,"column":1,"text":"如果 时延.ms 大于 100 则 线路拥塞"}},{"is":"Rule","step":"Step2","scope":{"is":"InTag","tag":"告警"},"when":null,"cause":"需人工确认","otherwise":true,"place":{"is":"Place","line":24,"column":1,"text":"否则 需人工确认"}}],"first_match":[],"warnings":[],"not_enforced":[]}', '2026-12-31 16:30:50.86932');
INSERT INTO public.versions VALUES ('6c9fc665c6210746', 'drop', '{"format":1,"runbook":{"name":"drop","description":"Why a POP''s traffic fell. 节点流量下降的原因。","key":"pop","parts":[],"main":null,"window":"PT10M","delay":"PT1M","timezone":"UTC","language":null,"dimensions":"SELECT pop, isp, province FROM pops","freshness":{"tickets":"none"},"catalogue":[],"aliases":{},"keywords":{},"value_aliases":{"CMCC":["移动"]},"alerts":[],"causes":{"Packet loss":{"owner":"Network","action":"Call the carrier","culprit":["province"]},"Backbone fault":{"owner":null,"action":null,"culprit":["parent"]},"Planned work":{"owner":null,"action":null,"culprit":["Change.ticket"]}},"impact":null,"metric":null,"relations":{"parent":"SELECT pop, parent FROM pops"},"params":{"floor":"70","loss_pct":"5","lead":"15m"},"signals":["SELECT pop, ts, traffic FROM metrics WHERE ts >= {start:DateTime(''UTC'')} AND ts < {end:DateTime(''UTC'')}"],"history":"PT2H","investigate":false,"tags":[{"by":[],"freshness":null,"params":{},"name":"Alerting","description":"","sql":"SELECT pop, min(ts) AS since FROM metrics\nWHERE ts >= {start:DateTime(''UTC'')} AND ts < {end:DateTime(''UTC'')} AND traffic < {floor:Float64} GROUP BY pop","line":24,"catalogue":null,"sql_by":null,"replaces":null},{"by":[],"freshness":null,"params":{},"name":"Loss","description":"","sql":"SELECT pop, max(loss) AS pct FROM metrics WHERE (ts >= {start:DateTime(''UTC'')} AND ts < {end:DateTime(''UTC'')}) GROUP BY pop","line":30,"catalogue":null,"sql_by":null,"replaces":null},{"by":[],"freshness":null,"params":{},"name":"Change","description":"","sql":"SELECT pop, ticket, at FROM tickets","line":35,"catalogue":null,"sql_by":null,"replaces":null}],"rules":[[42,"A:"],[43,"  - if Loss.pct > loss_pct and count of Alerting by province >= 2 then Packet loss"],[44,"  - if at least 2 of (parent ∈ Alerting, max(Loss.pct) > 2 * 3, Change) then Backbone fault"],[45,"  - if Change.at within lead before Alerting.since then Planned work"],[46,"  - otherwise Needs manual review"]],"translation":null,"notes":[],"field_lines":{"name":2,"description":3,"key":4,"window":5,"delay":6,"dimensions":7,"relations":8,"params":10,"value_aliases":11,"freshness":12,"signals":14,"history":16,"causes":17},"variant":"","overrides":{},"own_aliases":{},"shares_rules":false},"main":"Alerting","statements":[{"is":"Rule","step":"A","scope":{"is":"InTag","tag":"Alerting"},"when":{"is":"AllOf","parts":[{"is":"Compare","operator":">","left":{"is":"Field","tag":"Loss","name":"pct","place":{"is":"Place","line":43,"column":8,"text":"Loss.pct"}},"right":{"is":"Param","name":"loss_pct"},"place":{"is":"Place","line":43,"column":8,"text":"Loss.pct > loss_pct"}},{"is":"Portion","measure":"count","of":{"is":"InTag","tag":"Alerting"},"by":["province"],"operator":">=","bound":{"is":"Constant","value":2,"unit":""},"place":{"is":"Place","line":43,"column":32,"text":"count of Alerting by province >= 2"}}]},"cause":"Packet loss","otherwise":false,"place":{"is":"Place","line":43,"column":5,"text":"if Loss.pct > loss_pct and count of Alerting by province >= 2 then Packet loss"}},{"is":"Rule","step":"A","scope":{"is":"InTag","tag":"Alerting"},"when":{"is":"Quorum","operator":">=","bound":{"is":"Constant","value":2,"unit":""},"parts":[{"is":"Related","relation":"parent","of":{"is":"InTag","tag":"Alerting"},"every":false,"at_any_distance":false},{"is":"Compare","operator":">","left":{"is":"Aggregate","function":"max","of":{"is":"Field","tag":"Loss","name":"pct","place":{"is":"Place","line":44,"column":46,"text":"Loss.pct"}}},"right":{"is":"Arithmetic","operator":"*","left":{"is":"Constant","value":2,"unit":""},"right":{"is":"Constant","value":3,"unit":""}},"place":{"is":"Place","line":44,"column":42,"text":"max(Loss.pct) > 2 * 3"}},{"is":"InTag","tag":"Change"}],"place":{"is":"Place","line":44,"column":8,"text":"at least 2 of (parent ∈ Alerting, max(Loss.pct) > 2 * 3, Change)"}},"cause":"Backbone fault","otherwise":false,"place":{"is":"Place","line":44,"column":5,"text":"if at least 2 of (parent ∈ Alerting, max(Loss.pct) > 2 * 3, Change) then Backbone fault"}},{"is":"Rule","step":"A","scope":{"is":"InTag","tag":"Alerting"},"when":{"is":"Within","left":{"is":"Field","tag":"Change","name":"at","place":{"is":"Place","line":45,"column":8,"text":"Change.at"}},"span":{"is":"Param","name":"lead"},"side":"before","right":{"is":"Field","tag":"Alerting","name":"since","place":{"is":"Place","line":45,"column":37,"text":"Alerting.since"}},"place":{"is":"Place","line":45,"column":8,"text":"Change.at within lead before Alerting.since"}},"cause":"Planned work","otherwise":false,"place":{"is":"Place","line":45,"column":5,"text":"if Change.at within lead before Alerting.since then Planned work"}},{"is":"Rule","step":"A","scope":{"is":"InTag","tag":"Alerting"},"when":null,"cause":"Needs manual review","otherwise":true,"place":{"is":"Place","line":46,"column":5,"text":"otherwise Needs manual review"}}],"first_match":[],"warnings":[],"not_enforced":[]}', '2026-12-31 16:30:50.918554');
INSERT INTO public.versions VALUES ('685ee2c7d4d3aaa3', 'drop', '{"format":1,"runbook":{"name":"drop","description":"Why a POP''s traffic fell. 节点流量下降的原因。","key":"pop","parts":[],"main":null,"window":"PT10M","delay":"PT1M","timezone":"UTC","language":null,"dimensions":"SELECT pop, isp, province FROM pops","freshness":{"tickets":"none"},"catalogue":[],"aliases":{"Drops":"Loss"},"keywords":{},"value_aliases":{"CMCC":["移动"]},"alerts":[],"causes":{"Packet loss":{"owner":"Network","action":"Call the carrier","culprit":["province"]},"Backbone fault":{"owner":null,"action":null,"culprit":["parent"]},"Planned work":{"owner":null,"action":null,"culprit":["Change.ticket"]}},"impact":null,"metric":null,"relations":{"parent":"SELECT pop, parent FROM pops"},"params":{"floor":"70","loss_pct":"5","lead":"15m"},"signals":["SELECT pop, ts, traffic FROM metrics WHERE ts >= {start:DateTime(''UTC'')} AND ts < {end:DateTime(''UTC'')}"],"history":"PT2H","investigate":false,"tags":[{"by":[],"freshness":null,"params":{},"name":"Alerting","description":"","sql":"SELECT pop, min(ts) AS since FROM metrics\nWHERE ts >= {start:DateTime(''UTC'')} AND ts < {end:DateTime(''UTC'')} AND traffic < {floor:Float64} GROUP BY pop","line":24,"catalogue":null,"sql_by":null,"replaces":null},{"by":[],"freshness":null,"params":{},"name":"Loss","description":"","sql":"SELECT pop, max(loss) AS pct FROM metrics WHERE (ts >= {start:DateTime(''UTC'')} AND ts < {end:DateTime(''UTC'')}) GROUP BY pop","line":30,"catalogue":null,"sql_by":null,"replaces":null},{"by":[],"freshness":null,"params":{},"name":"Change","description":"","sql":"SELECT pop, ticket, at FROM tickets","line":35,"catalogue":null,"sql_by":null,"replaces":null}],"rules":[[5,"if Drops.pct > loss_pct then Lossy path"],[6,"otherwise Ask a colleague"]],"translation":null,"notes":[],"field_lines":{"name":2,"description":3,"key":4,"window":5,"delay":6,"dimensions":7,"relations":8,"params":10,"value_aliases":11,"freshness":12,"signals":14,"history":16,"causes":17},"variant":"on-call","overrides":{"loss_pct":"7"},"own_aliases":{"Drops":"Loss"},"shares_rules":false},"main":"Alerting","statements":[{"is":"Rule","step":"Step1","scope":{"is":"InTag","tag":"Alerting"},"when":{"is":"Compare","operator":">","left":{"is":"Field","tag":"Loss","name":"pct","place":{"is":"Place","line":5,"column":4,"text":"Drops.pct"}},"right":{"is":"Param","name":"loss_pct"},"place":{"is":"Place","line":5,"column":4,"text":"Drops.pct > loss_pct"}},"cause":"Lossy path","otherwise":false,"place":{"is":"Place","line":5,"column":1,"text":"if Drops.pct > loss_pct then Lossy path"}},{"is":"Rule","step":"Step2","scope":{"is":"InTag","tag":"Alerting"},"when":null,"cause":"Ask a colleague","otherwise":true,"place":{"is":"Place","line":6,"column":1,"text":"otherwise Ask a colleague"}}],"first_match":[],"warnings":[{"is":"Problem","severity":"warning","code":"unused-cause","line":17,"column":1,"message":"No rule gives the cause “Packet loss”.","fix":"Known: Ask a colleague, Lossy path.","kind":"slip"},{"is":"Problem","severity":"warning","code":"unused-cause","line":17,"column":1,"message":"No rule gives the cause “Backbone fault”.","fix":"Known: Ask a colleague, Lossy path.","kind":"slip"},{"is":"Problem","severity":"warning","code":"unused-cause","line":17,"column":1,"message":"No rule gives the cause “Planned work”.","fix":"Known: Ask a colleague, Lossy path.","kind":"slip"},{"is":"Problem","severity":"warning","code":"unused-tag","line":35,"column":1,"message":"No rule uses Change.","fix":"Use it, or remove it.","kind":"slip"}],"not_enforced":[]}', '2026-12-31 16:30:52.464096');

INSERT INTO public.windows VALUES ('702e0b8c2ba5', '2026-03-01 07:55:00', '{"result":{"status":"diagnosed","message":"","verdicts":{"fj-2":{"causes":["Lossy path"],"possible":[],"unexplained":false,"evidence":[{"cause":"Lossy path","step":"Step1","line":5,"rule":"if Drops.pct > loss_pct then Lossy path","rows":{"Alerting":"2026-03-01 08:00:00+00:00","Loss":"8"},"absent":[],"sentence":null,"figures":["Loss.pct 8 > 7 (loss_pct)"],"culprit":null}],"unknown":[],"detail":"2026-03-01 08:00:00+00:00","impact":null,"provisional":false,"parts":null,"windows":[],"correction":null}},"causes":{"Lossy path":{"keys":["fj-2"],"possible":[],"catch_all":false,"owner":null,"action":null,"impact":null}},"sets":{},"undecided":{},"tags":{"Alerting":{"state":"fetched","keys":1,"reason":"The run''s filter leaves the key out.","sql":"SELECT pop, min(ts) AS since FROM metrics\nWHERE ts >= {start:DateTime(''UTC'')} AND ts < {end:DateTime(''UTC'')} AND traffic < {floor:Float64} GROUP BY pop","needs_sql":false,"provisional":false},"Loss":{"state":"fetched","keys":1,"reason":"","sql":"SELECT pop, max(loss) AS pct FROM metrics WHERE (ts >= {start:DateTime(''UTC'')} AND ts < {end:DateTime(''UTC'')}) GROUP BY pop","needs_sql":false,"provisional":false}},"check":{"ok":true,"problems":[]},"usage":{"model_calls":0,"queries":2,"seconds":0.0,"input_tokens":0,"output_tokens":0},"warnings":[],"draft":false,"run":null,"runbook":"drop","version":"685ee2c7d4d3aaa3","key":"pop","language":"en","impact_unit":"","start":"2026-03-01T07:55:00Z","end":"2026-03-01T08:05:00Z","where":{},"exclude":{},"draft_version":null,"draft_lines":[],"proposals":[],"summary":"","not_reproduced":[],"leads":[],"main":"Alerting","variant":null,"no_data":{},"params":{"floor":70,"loss_pct":7,"lead":"15m"},"key_parts":[],"incidents":[{"cause":"Lossy path","culprit":{},"keys":["fj-2"],"start":null,"end":null,"impact":null,"owner":null,"action":null,"unexplained":false,"lead":{}}],"search":null,"investigation":null},"facts":{"Alerting":{"state":"fetched","rows":{"fj-2":"2026-03-01 08:00:00+00:00"},"covered":["fj-2"],"reason":"The run''s filter leaves the key out.","sql":"SELECT pop, min(ts) AS since FROM metrics\nWHERE ts >= {start:DateTime(''UTC'')} AND ts < {end:DateTime(''UTC'')} AND traffic < {floor:Float64} GROUP BY pop","sql_by":null,"needs_sql":false,"incomplete":"","no_data":{},"doubtful":[],"fields":{},"records":null,"is_whole":false,"unfiltered":null,"params":{"floor":70}},"Loss":{"state":"fetched","rows":{"fj-2":"8"},"covered":["fj-2"],"reason":"","sql":"SELECT pop, max(loss) AS pct FROM metrics WHERE (ts >= {start:DateTime(''UTC'')} AND ts < {end:DateTime(''UTC'')}) GROUP BY pop","sql_by":null,"needs_sql":false,"incomplete":"","no_data":{},"doubtful":[],"fields":{"pct":"number"},"records":{"fj-2":[[8]]},"is_whole":false,"unfiltered":null,"params":{}}}}');

SELECT pg_catalog.setval('public.acts_number_seq', 3, true);

SELECT pg_catalog.setval('public.alerts_number_seq', 1, true);

SELECT pg_catalog.setval('public.changes_number_seq', 3, true);

SELECT pg_catalog.setval('public.deliveries_number_seq', 3, true);

SELECT pg_catalog.setval('public.feedback_number_seq', 2, true);

SELECT pg_catalog.setval('public.incident_events_number_seq', 9, true);

SELECT pg_catalog.setval('public.incidents_number_seq', 13, true);

SELECT pg_catalog.setval('public.reports_number_seq', 1, true);

SELECT pg_catalog.setval('public.runs_number_seq', 8, true);

ALTER TABLE ONLY public.alembic_version
    ADD CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num);

ALTER TABLE ONLY public.acts
    ADD CONSTRAINT pk_acts PRIMARY KEY (number);

ALTER TABLE ONLY public.addresses
    ADD CONSTRAINT pk_addresses PRIMARY KEY (source);

ALTER TABLE ONLY public.alert_runs
    ADD CONSTRAINT pk_alert_runs PRIMARY KEY (alert, runbook);

ALTER TABLE ONLY public.alerts
    ADD CONSTRAINT pk_alerts PRIMARY KEY (number);

ALTER TABLE ONLY public.answers
    ADD CONSTRAINT pk_answers PRIMARY KEY (key);

ALTER TABLE ONLY public.changes
    ADD CONSTRAINT pk_changes PRIMARY KEY (number);

ALTER TABLE ONLY public.copies
    ADD CONSTRAINT pk_copies PRIMARY KEY (place);

ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT pk_deliveries PRIMARY KEY (number);

ALTER TABLE ONLY public.destinations
    ADD CONSTRAINT pk_destinations PRIMARY KEY (id);

ALTER TABLE ONLY public.facts
    ADD CONSTRAINT pk_facts PRIMARY KEY (run_id, name);

ALTER TABLE ONLY public.feedback
    ADD CONSTRAINT pk_feedback PRIMARY KEY (number);

ALTER TABLE ONLY public.heartbeats
    ADD CONSTRAINT pk_heartbeats PRIMARY KEY (process);

ALTER TABLE ONLY public.incident_events
    ADD CONSTRAINT pk_incident_events PRIMARY KEY (number);

ALTER TABLE ONLY public.incident_marks
    ADD CONSTRAINT pk_incident_marks PRIMARY KEY (mark, incident);

ALTER TABLE ONLY public.incidents
    ADD CONSTRAINT pk_incidents PRIMARY KEY (number);

ALTER TABLE ONLY public.jobs
    ADD CONSTRAINT pk_jobs PRIMARY KEY (run_id);

ALTER TABLE ONLY public.key_states
    ADD CONSTRAINT pk_key_states PRIMARY KEY (id);

ALTER TABLE ONLY public.lags
    ADD CONSTRAINT pk_lags PRIMARY KEY (id);

ALTER TABLE ONLY public.lanes
    ADD CONSTRAINT pk_lanes PRIMARY KEY (id);

ALTER TABLE ONLY public.reports
    ADD CONSTRAINT pk_reports PRIMARY KEY (number);

ALTER TABLE ONLY public.results
    ADD CONSTRAINT pk_results PRIMARY KEY (run_id);

ALTER TABLE ONLY public.runbook_states
    ADD CONSTRAINT pk_runbook_states PRIMARY KEY (runbook);

ALTER TABLE ONLY public.runs
    ADD CONSTRAINT pk_runs PRIMARY KEY (number);

ALTER TABLE ONLY public.schedules
    ADD CONSTRAINT pk_schedules PRIMARY KEY (id);

ALTER TABLE ONLY public.sessions
    ADD CONSTRAINT pk_sessions PRIMARY KEY (digest);

ALTER TABLE ONLY public.silences
    ADD CONSTRAINT pk_silences PRIMARY KEY (id);

ALTER TABLE ONLY public.sources
    ADD CONSTRAINT pk_sources PRIMARY KEY (source);

ALTER TABLE ONLY public.steps
    ADD CONSTRAINT pk_steps PRIMARY KEY (run_id, number);

ALTER TABLE ONLY public.threads
    ADD CONSTRAINT pk_threads PRIMARY KEY (id);

ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT pk_tokens PRIMARY KEY (id);

ALTER TABLE ONLY public.turns
    ADD CONSTRAINT pk_turns PRIMARY KEY (thread_id, number);

ALTER TABLE ONLY public.versions
    ADD CONSTRAINT pk_versions PRIMARY KEY (version);

ALTER TABLE ONLY public.windows
    ADD CONSTRAINT pk_windows PRIMARY KEY (run_id, start);

ALTER TABLE ONLY public.alerts
    ADD CONSTRAINT uq_alerts_fingerprint_starts_at UNIQUE (fingerprint, starts_at);

ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT uq_deliveries_id UNIQUE (id);

ALTER TABLE ONLY public.destinations
    ADD CONSTRAINT uq_destinations_name UNIQUE (name);

ALTER TABLE ONLY public.incidents
    ADD CONSTRAINT uq_incidents_id UNIQUE (id);

ALTER TABLE ONLY public.reports
    ADD CONSTRAINT uq_reports_id UNIQUE (id);

ALTER TABLE ONLY public.runs
    ADD CONSTRAINT uq_runs_id UNIQUE (id);

ALTER TABLE ONLY public.threads
    ADD CONSTRAINT uq_threads_owner_label UNIQUE (owner, label);

ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT uq_tokens_digest UNIQUE (digest);

CREATE INDEX ix_acts_runbook_number ON public.acts USING btree (runbook, number);

CREATE INDEX ix_alert_runs_look_at ON public.alert_runs USING btree (look_at);

CREATE INDEX ix_alert_runs_run_id ON public.alert_runs USING btree (run_id);

CREATE INDEX ix_alerts_last_seen ON public.alerts USING btree (last_seen);

CREATE INDEX ix_alerts_origin ON public.alerts USING btree (origin);

CREATE INDEX ix_deliveries_destination_number ON public.deliveries USING btree (destination, number);

CREATE INDEX ix_deliveries_run ON public.deliveries USING btree (run);

CREATE INDEX ix_deliveries_state_number ON public.deliveries USING btree (state, number);

CREATE INDEX ix_feedback_run_id ON public.feedback USING btree (run_id);

CREATE INDEX ix_incident_events_incident ON public.incident_events USING btree (incident);

CREATE INDEX ix_incident_marks_incident ON public.incident_marks USING btree (incident);

CREATE INDEX ix_incidents_due_at ON public.incidents USING btree (due_at);

CREATE INDEX ix_incidents_head ON public.incidents USING btree (head);

CREATE INDEX ix_incidents_runbook_is_followed ON public.incidents USING btree (runbook, is_followed);

CREATE INDEX ix_incidents_start_number ON public.incidents USING btree (start, number);

CREATE INDEX ix_incidents_until ON public.incidents USING btree (until);

CREATE INDEX ix_jobs_ready_at ON public.jobs USING btree (ready_at);

CREATE INDEX ix_jobs_window ON public.jobs USING btree ("window");

CREATE INDEX ix_key_states_runbook ON public.key_states USING btree (runbook);

CREATE INDEX ix_runs_created_at_number ON public.runs USING btree (created_at, number);

CREATE INDEX ix_runs_runbook_created_at_number ON public.runs USING btree (runbook, created_at, number);

CREATE INDEX ix_runs_runbook_number ON public.runs USING btree (runbook, number);

CREATE INDEX ix_runs_schedule_id_created_at_number ON public.runs USING btree (schedule_id, created_at, number);

CREATE UNIQUE INDEX ix_runs_schedule_id_slot ON public.runs USING btree (schedule_id, slot);

CREATE INDEX ix_runs_state_created_at_number ON public.runs USING btree (state, created_at, number);

CREATE INDEX ix_runs_status_created_at_number ON public.runs USING btree (status, created_at, number);

CREATE INDEX ix_runs_trigger_created_at_number ON public.runs USING btree (trigger, created_at, number);

CREATE INDEX ix_schedules_next_slot ON public.schedules USING btree (next_slot);

ALTER TABLE ONLY public.acts
    ADD CONSTRAINT fk_acts_version FOREIGN KEY (version) REFERENCES public.versions(version);

ALTER TABLE ONLY public.alert_runs
    ADD CONSTRAINT fk_alert_runs_alert FOREIGN KEY (alert) REFERENCES public.alerts(number) ON DELETE CASCADE;

ALTER TABLE ONLY public.facts
    ADD CONSTRAINT fk_facts_run_id FOREIGN KEY (run_id) REFERENCES public.runs(id) ON DELETE CASCADE;

ALTER TABLE ONLY public.feedback
    ADD CONSTRAINT fk_feedback_run_id FOREIGN KEY (run_id) REFERENCES public.runs(id) ON DELETE CASCADE;

ALTER TABLE ONLY public.incident_events
    ADD CONSTRAINT fk_incident_events_incident FOREIGN KEY (incident) REFERENCES public.incidents(id) ON DELETE CASCADE;

ALTER TABLE ONLY public.incident_marks
    ADD CONSTRAINT fk_incident_marks_incident FOREIGN KEY (incident) REFERENCES public.incidents(id) ON DELETE CASCADE;

ALTER TABLE ONLY public.jobs
    ADD CONSTRAINT fk_jobs_run_id FOREIGN KEY (run_id) REFERENCES public.runs(id) ON DELETE CASCADE;

ALTER TABLE ONLY public.results
    ADD CONSTRAINT fk_results_run_id FOREIGN KEY (run_id) REFERENCES public.runs(id) ON DELETE CASCADE;

ALTER TABLE ONLY public.runs
    ADD CONSTRAINT fk_runs_version FOREIGN KEY (version) REFERENCES public.versions(version);

ALTER TABLE ONLY public.steps
    ADD CONSTRAINT fk_steps_run_id FOREIGN KEY (run_id) REFERENCES public.runs(id) ON DELETE CASCADE;

ALTER TABLE ONLY public.turns
    ADD CONSTRAINT fk_turns_thread_id FOREIGN KEY (thread_id) REFERENCES public.threads(id) ON DELETE CASCADE;

ALTER TABLE ONLY public.windows
    ADD CONSTRAINT fk_windows_run_id FOREIGN KEY (run_id) REFERENCES public.runs(id) ON DELETE CASCADE;
