"""The store, and what is asked of it: periods, queries, tags, counts and passages."""
