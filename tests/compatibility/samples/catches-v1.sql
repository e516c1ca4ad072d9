BEGIN TRANSACTION;
CREATE TABLE catches (at TEXT, hook TEXT, root TEXT, memory TEXT, refused INTEGER);
INSERT INTO "catches" VALUES('2026-12-25T19:45:29.576Z','pre-commit','','2026-12-25-attempt-evaluating-a-note',1);
COMMIT;
