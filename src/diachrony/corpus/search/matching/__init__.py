"""From a query as it is typed to positions: `parsing` and `cql` read it, `binding` looks it up, `automaton` runs it."""
