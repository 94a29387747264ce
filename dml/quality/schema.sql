-- The tables that nightly.dml reads. Whatever writes a unit or an order sets its last_modified.
CREATE TABLE places (id int PRIMARY KEY, continent text NOT NULL, country text NOT NULL, city text NOT NULL);
CREATE TABLE customers (id int PRIMARY KEY, name text NOT NULL UNIQUE, place int NOT NULL REFERENCES places);
CREATE TABLE factories (id int PRIMARY KEY, name text NOT NULL UNIQUE, place int NOT NULL REFERENCES places);
CREATE TABLE products (id int PRIMARY KEY, family text NOT NULL, name text NOT NULL, version text NOT NULL UNIQUE);
CREATE TABLE faults (id int PRIMARY KEY CHECK (id > 0), name text NOT NULL UNIQUE);
CREATE TABLE orders (
  id int PRIMARY KEY,
  product int NOT NULL REFERENCES products,
  customer int NOT NULL REFERENCES customers,
  factory int NOT NULL REFERENCES factories,
  last_modified timestamptz NOT NULL DEFAULT now()
);
-- A unit has a fault once it has come back.
CREATE TABLE units (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  order_id int NOT NULL REFERENCES orders,
  produced date NOT NULL,
  fault int REFERENCES faults,
  last_modified timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON orders (last_modified);
CREATE INDEX ON orders (customer, product, factory);
CREATE INDEX ON units (last_modified);
CREATE INDEX ON units (produced, order_id);
CREATE INDEX ON units (order_id);
