-- Only SQLite changes. MySQL's commit writes the changed rows, and not their pages.
DO 0;
