-- Webhook deliveries, stored before they are acknowledged. They have a file of their own so that
-- a long write to the main database cannot keep the forge waiting.
CREATE TABLE deliveries (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  repo TEXT NOT NULL,
  guid TEXT NOT NULL,  -- The forge's name for it, which a redelivery repeats.
  event TEXT NOT NULL,
  received_at INTEGER NOT NULL,  -- Seconds since 1970.
  body BLOB  -- A Zstandard frame; NULL once it has been turned into a job.
) STRICT;
CREATE INDEX unread_deliveries ON deliveries (id) WHERE body IS NOT NULL;
