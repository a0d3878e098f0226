CREATE TABLE scales (scale TEXT, depot TEXT, place TEXT);
CREATE TABLE vehicles (vehicle TEXT, body TEXT);
CREATE TABLE ticket_events (depot TEXT, ticket INTEGER, at TEXT, action TEXT);
CREATE TABLE dockets (
  depot TEXT, ticket INTEGER, weighed_at TEXT, scale TEXT, vehicle TEXT, material TEXT,
  gross REAL, tare REAL{{unit}}
);
