#include "delta/trigger/postgres_drain.h"

#include <fmt/format.h>

#include "base/error.h"
#include "delta/layout.h"
#include "source/copy_decoder.h"
#include "source/postgres_types.h"
#include "source/select.h"

namespace spile {
namespace {

// Rewrites the text of records as fields of COPY, so that the one decoder reads both.
class RecordRewriter {
 public:
  // `wanted` are the places in the record of the fields to write.
  explicit RecordRewriter(std::vector<size_t> wanted) : wanted_(std::move(wanted)) {}

  // Appends a tab before each field. A record from before a column was added lacks it: NULL.
  void Append(const Vector& records, int row, Buffer& out) {
    starts_.assign(1, 0);
    fields_.Clear();
    if (!records.IsNull(row)) Split(records.BytesAt(row));
    for (const size_t place : wanted_) {
      out.Append(place + 1 < starts_.size() ? std::string_view(&fields_[starts_[place]],
                                                               starts_[place + 1] - starts_[place])
                                            : "\t\\N");
    }
  }

 private:
  // A field is empty for NULL, and in quotes if it is empty or holds a special character. Inside
  // them, quotes are doubled, and backslashes are doubled as COPY has them.
  void Split(std::string_view record) {
    if (!record.starts_with('(') || !record.ends_with(')')) {
      throw Error::Failed("the shadow table holds a damaged row", kStartAgain);
    }
    char* const start = fields_.Room(3 * record.size());
    char* out = start;
    const char* const end = &record.back();
    for (const char* at = record.data(); at < end;) {
      *out++ = '\t';
      if (*++at == '"') {
        for (++at; at < end; ++at) {
          if (*at == '"') {
            ++at;
            if (*at != '"') break;
          }
          if (*at == '\t' || *at == '\n') *out++ = '\\';
          *out++ = *at == '\t' ? 't' : *at == '\n' ? 'n' : *at;
        }
      } else if (at == end || *at == ',') {
        out = std::copy_n("\\N", 2, out);
      } else {
        while (at < end && *at != ',') *out++ = *at++;
      }
      starts_.push_back(out - start);
    }
  }

  const std::vector<size_t> wanted_;
  Buffer fields_;
  std::vector<size_t> starts_;
};

// `sql` gives the first columns of Changes, and then the two records.
Task DrainRecords(const std::string& sql, const Table& table, const Columns& columns) {
  std::vector<size_t> places;
  for (const Column& column : columns)
    places.push_back(Named(table.columns, column.name) - table.columns.data());
  return [sql, places, &columns](Reader& reader, Shaper& out) {
    Columns logged = Changes::LayoutFor({MakeColumn("record", Type::kText)});
    for (Column& column : logged) column.source_type_id = pg::kText;
    logged[Changes::kTime].source_type_id = pg::kTimestampTz;
    logged[Changes::kPart].source_type_id = pg::kInt4;
    const Columns layout = Changes::LayoutFor(columns);
    RecordRewriter rewriter(places);
    CopyDecoder decoder(layout);
    Batch changes(layout);
    Buffer text;
    reader.Read(sql, logged, [&](Batch& batch) {
      text.ClearAndTrim(4 * kMiB);
      for (int row = 0; row < batch.rows; ++row) {
        text.Append("\\N\t\\N\t\\N");
        rewriter.Append(batch.columns[Changes::kImages], row, text);
        rewriter.Append(batch.columns[Changes::kImages + 1], row, text);
        text.Push('\n');
      }
      decoder.Decode(text, changes);
      std::swap_ranges(batch.columns.begin(), batch.columns.begin() + Changes::kImages,
                       changes.columns.begin());
      out.AddChanges(changes);
    });
  };
}

// Whether no two rows can have one key, even for a moment.
bool IsEnforcedAtOnce(Connection& connection, const Table& table,
                      const std::vector<std::string>& key) {
  std::vector<std::string> literals;
  literals.reserve(key.size());
  for (const std::string& name : key) literals.push_back(QuoteText(name));
  return !connection
              .Query(fmt::format(R"(
      select from pg_catalog.pg_index
      where indrelid = $1::regclass and indisunique and indimmediate and indisvalid
        and indpred is null and indexprs is null
        and not exists (select from pg_catalog.pg_attribute where attrelid = indrelid
                        and attnum = any (indkey[0:indnkeyatts - 1]) and attname not in ({})))",
                                 Join(literals, ", ")),
                     {QuoteTable(table.name)})
              .empty();
}

// `changes` has `spile_order` in the place of a shadow row's id, and `spile_part` as in Changes.
std::string ImagesOf(const Table& table, const std::vector<std::string>& key,
                     const std::string& changes) {
  std::vector<std::string> fields;
  fields.reserve(key.size());
  for (const std::string& name : key) fields.push_back("(image)." + QuoteName(name));
  // The commas outside quotes count the fields; those of columns added since are filled in.
  return fmt::format(R"(
      select spile_order, spile_time, {0} from (
        select 2 * spile_order + side as spile_order, changed_at as spile_time,
               (left(record, -1) || repeat(',', {1} - length(regexp_replace(record, '"[^"]*"|[^,"]+', '', 'g')))
                || ')')::{2} as image
        from ({3}) as changes, lateral (values (0, old_row), (1, new_row)) as sides (side, record)
        where record is not null and spile_part in (0, side + 1) offset 0) as images)",
                     Join(fields, ", "), table.columns.size() - 1, QuoteTable(table.name), changes);
}

std::string InOrderOfId(const std::string& pending) {
  return "select *, id as spile_order, 0 as spile_part from (" + pending + ") as pending";
}

// Rows that a transaction leaves behind come after everything else that it did, so that a key which
// two rows held for a moment ends with the row that kept it.
std::string WithSurvivorsLast(const std::string& pending) {
  return fmt::format(R"(
      select *, row_number() over (order by place, spile_part = 2, id) as spile_order from (
        with pending as ({0}),
        ends as (select *, max(id) over (partition by xid) as last_id,
                        max(id) filter (where op = 'T') over (partition by xid) as truncated
                 from pending),
        marked as (select ends.*, new_row is not null and id > coalesce(truncated, 0) and later.xid is null as survives
                   from ends left join (select distinct xid, part, old_place from pending) as later
                     on (later.xid, later.part, later.old_place) = (ends.xid, ends.part, ends.new_place))
        select *, id as place, survives::int as spile_part from marked
        union all select *, last_id, 2 from marked where survives) as halves)",
                     pending);
}

}  // namespace

Capture::Drain PlanPostgresDrain(Connection& connection, const Table& table, const Columns& columns,
                                 const std::string& pending) {
  const std::vector<std::string> key = KeyOf(columns);
  const bool loose = !key.empty() && !IsEnforcedAtOnce(connection, table, key);
  const std::string changes = loose ? WithSurvivorsLast(pending) : InOrderOfId(pending);
  connection.Query("set local work_mem = '32MB'");
  Capture::Drain drain{DrainRecords("select op, changed_at, spile_part, old_row, new_row from (" +
                                        changes + ") as changes order by spile_order",
                                    table, columns)};
  // A row that kept its key while a twin came and went is delivered again after the twin's `D`.
  if (loose) {
    drain.repeat = fmt::format(
        "({0}) in (select {0} from ({1}) as touches group by {0} having max(spile_order) % 2 = 0)",
        QuoteNames(key), ImagesOf(table, key, changes));
  }
  return drain;
}

std::string PostgresTouches(const Table& table, const std::vector<std::string>& key,
                            const std::string& pending) {
  return ImagesOf(table, key, InOrderOfId(pending));
}

}  // namespace spile
