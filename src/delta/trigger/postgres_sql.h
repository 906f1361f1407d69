#pragma once

#include <array>

// The statements that make and remove a capture in PostgreSQL, as format strings.
//
// The row triggers log in their WHEN clause, which is evaluated as each row changes. A trigger's
// function would run at the end of the statement, by when other triggers can have changed the same
// rows again, and the log would be out of order. The clause also sees a partition's row in the
// column order of its parent.
//
// A row is logged as the text of its record. That names no column, so no ALTER TABLE is blocked and
// none can make the application's writes fail.
namespace spile::pg {

inline constexpr const char* kSchemaComment = "Shadow tables of spile";

inline constexpr auto kInstall = std::to_array<const char*>({
    R"(create table spile.{name} (
  id bigint generated always as identity (cache 1),
  xid xid8 not null default pg_catalog.pg_current_xact_id(),
  changed_at timestamptz not null default pg_catalog.clock_timestamp(),
  part oid, old_place tid, new_place tid, op text not null, old_row text, new_row text
) with (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 10000))",
    // A crash that empties an unlogged table then empties its claims too.
    "create {persistence}table spile.{name}_claims (token text not null, purged integer not null)",
    // Without these, a publication of all tables would forbid deleting from them.
    "alter table spile.{name} replica identity full",
    "alter table spile.{name}_claims replica identity full",

    // The settings fix the text, whatever the writer's are. The last argument's type ties the
    // function to the shadow table, which then cannot be dropped from under the triggers.
    R"(create function spile.{name}_log(op text, part oid, old_place tid, new_place tid,
    old_row record, new_row record, shadow spile.{name})
returns boolean language plpgsql security definer
set search_path = pg_catalog, pg_temp set datestyle = 'ISO, YMD' set intervalstyle = postgres
set timezone = 'UTC' set extra_float_digits = 3 set bytea_output = hex{money}
as $$ begin
  insert into spile.{name} (part, old_place, new_place, op, old_row, new_row)
  values (part, old_place, new_place, op, textin(record_out(old_row)), textin(record_out(new_row)));
  return false;
end $$)",
    R"(create function spile.{name}_truncated() returns trigger language plpgsql security definer
set search_path = pg_catalog, pg_temp
as $$ begin insert into spile.{name} (op) values ('T'); return null; end $$)",
    // Whoever else deletes shadow rows voids every position.
    R"(create function spile.{name}_emptied() returns trigger language plpgsql security definer
set search_path = pg_catalog, pg_temp
as $$ begin delete from spile.{name}_claims; return null; end $$)",
    "create trigger {name}_e after delete or truncate on spile.{name}\n"
    "execute function spile.{name}_emptied()",

    // Writers run the logging function, but without USAGE on the schema they cannot call it.
    "grant execute on function spile.{name}_log to public",
    "revoke execute on function spile.{name}_truncated, spile.{name}_emptied from public",
    "grant usage on schema spile to {user}",
    "grant select, delete on spile.{name} to {user}",
    "grant select, insert, delete on spile.{name}_claims to {user}",

    R"(create trigger {name}_i after insert on {table} for each row
when (spile.{name}_log('I', new.tableoid, null, new.ctid, null::record, new.*, null))
execute function spile.{name}_truncated())",
    R"(create trigger {name}_u after update on {table} for each row
when ({in_a_partition}spile.{name}_log('U', new.tableoid, old.ctid, new.ctid, old.*, new.*, null))
execute function spile.{name}_truncated())",
    R"(create trigger {name}_d after delete on {table} for each row
when (spile.{name}_log('D', old.tableoid, old.ctid, null, old.*, null::record, null))
execute function spile.{name}_truncated())",
    "create trigger {name}_t after truncate on {table} execute function spile.{name}_truncated()",
    // Also under logical replication and `session_replication_role = replica`.
    R"(alter table {table} enable always trigger {name}_i, enable always trigger {name}_u,
  enable always trigger {name}_d, enable always trigger {name}_t)",
});

// A row that moves between partitions is a delete and an insert. If a foreign key refers to it, it
// is also shown to the parent's update triggers, as a row of no table.
inline constexpr const char* kInAPartition = "new.tableoid <> 0 and ";

// The triggers go first, with their function: writers lock the table before the shadow table too.
inline constexpr auto kRemove = std::to_array<const char*>({
    "drop function if exists spile.{name}_truncated cascade",
    "drop function if exists spile.{name}_log, spile.{name}_emptied cascade",
    "drop table if exists spile.{name}, spile.{name}_claims",
});

inline constexpr const char* kRemoveSchemaIfEmpty = R"(do $$ begin drop schema spile;
exception when dependent_objects_still_exist or insufficient_privilege then null; end $$)";

}  // namespace spile::pg
