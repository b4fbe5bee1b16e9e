//! Documents, version chains, filters and settings, with no knowledge of PostgreSQL.
