#include "format/csv.h"

#include <emmintrin.h>

#include <bit>

#include "format/text_encoder.h"
#include "model/print.h"

namespace spile {
namespace {

// Whether padded `text` holds a character that forces quotes.
bool HasSpecial(std::string_view text, char delimiter) {
  for (size_t at = 0; at < text.size(); at += 16) {
    const __m128i bytes = Peek<__m128i>(text.data() + at);
    const auto is = [&](char c) { return _mm_cmpeq_epi8(bytes, _mm_set1_epi8(c)); };
    const unsigned found = _mm_movemask_epi8(is(delimiter) | is('"') | is('\n') | is('\r'));
    if (found != 0) return at + std::countr_zero(found) < text.size();
  }
  return false;
}

char* Quoted(char* out, std::string_view text) {
  *out++ = '"';
  for (size_t quote = 0; (quote = text.find('"')) != std::string_view::npos;) {
    CopyPadded(out, text.data(), quote + 1);
    out += quote + 1;
    *out++ = '"';
    text.remove_prefix(quote + 1);
  }
  CopyPadded(out, text.data(), text.size());
  out[text.size()] = '"';
  return out + text.size() + 1;
}

// Each row gets a slot that is sure to hold it, and the columns are added to all slots in turn: so
// each loop handles one type, and may write past the end of a field.
class CsvFormatter final : public LineFormatter {
 public:
  explicit CsvFormatter(const FileOptions& options)
      : delimiter_(options.delimiter), quote_all_(options.quote_all) {}

  std::span<const std::string_view> Format(const Batch& batch, int begin, int end) override {
    begin_ = begin;
    rows_ = end - begin;
    LayOutSlots(batch);
    for (const Vector& column : batch.columns) {
      if (column.type().kind == Type::kText) {
        AddText(column, batch.columns.size() == 1);
      } else if (column.type().kind == Type::kBytes) {
        AddBytes(column);
      } else {
        print::WithPrinter(column.type(), [&](auto printer) { AddPrinted(column, printer); });
      }
    }
    for (int i = 0; i < rows_; ++i) {
      cursors_[i][-1] = '\n';
      lines_[i] = {lines_[i].data(), cursors_[i]};
    }
    return lines_;
  }

 private:
  void LayOutSlots(const Batch& batch) {
    constexpr size_t kQuotesAndDelimiter = 3;
    size_t fixed = Buffer::kPadding + kQuotesAndDelimiter * batch.columns.size();
    text_sizes_.assign(rows_, 0);
    for (const Vector& column : batch.columns) {
      if (column.type().width() != 0) {
        fixed += print::WithPrinter(column.type(), [](auto printer) { return printer.kWidest; });
        continue;
      }
      const int32_t* offsets = column.offsets() + begin_;
      for (size_t i = 0; i < text_sizes_.size(); ++i) text_sizes_[i] += offsets[i + 1] - offsets[i];
    }
    size_t total = 0;
    for (const size_t size : text_sizes_) total += fixed + 2 * size;
    slots_.ClearAndTrim(4 * kMiB);
    char* slot = slots_.Room(total);
    cursors_.resize(rows_);
    lines_.resize(rows_);
    for (int i = 0; i < rows_; ++i) {
      cursors_[i] = slot;
      lines_[i] = {slot, slot};
      slot += fixed + 2 * text_sizes_[i];
    }
  }

  // `write(out, row)` writes a value that is not NULL and returns its end.
  template <typename Write>
  void AddFields(const Vector& column, Write write) {
    const char delimiter = delimiter_;
    const bool has_nulls = column.has_nulls();
    char** cursor = cursors_.data();
    for (int row = begin_, end = begin_ + rows_; row < end; ++row) {
      char* out = has_nulls && column.IsNull(row) ? *cursor : write(*cursor, row);
      *out = delimiter;
      *cursor++ = out + 1;
    }
  }

  template <typename Printer>
  void AddPrinted(const Vector& column, Printer printer) {
    const auto* values = column.values<typename Printer::Value>();
    if (!quote_all_) {
      AddFields(column, [=](char* out, int row) { return printer(out, values[row]); });
      return;
    }
    AddFields(column, [=](char* out, int row) {
      *out = '"';
      out = printer(out + 1, values[row]);
      *out = '"';
      return out + 1;
    });
  }

  void AddText(const Vector& column, bool alone) {
    if (quote_all_ || alone || HasSpecial(column.BytesOf(begin_, begin_ + rows_), delimiter_)) {
      AddFields(column, [&](char* out, int row) {
        const std::string_view text = column.BytesAt(row);
        // A line that holds only `\.` ends the data for PostgreSQL's COPY.
        if (quote_all_ || text.empty() || HasSpecial(text, delimiter_) ||
            (alone && text == "\\.")) {
          return Quoted(out, text);
        }
        CopyPadded(out, text.data(), text.size());
        return out + text.size();
      });
      return;
    }
    const char* data = column.values<char>();
    const int32_t* offsets = column.offsets();
    AddFields(column, [=](char* out, int row) {
      static constexpr std::array<char, 32> kEmpty = {'"', '"'};
      const size_t size = offsets[row + 1] - offsets[row];
      CopyPadded(out, size == 0 ? kEmpty.data() : data + offsets[row], size);
      return out + (size == 0 ? 2 : size);
    });
  }

  void AddBytes(const Vector& column) {
    AddFields(column, [&](char* out, int row) {
      const std::string_view bytes = column.BytesAt(row);
      const size_t quotes = quote_all_ || bytes.empty() ? 1 : 0;
      *out = '"';
      out = print::Hex(out + quotes, bytes);
      *out = '"';
      return out + quotes;
    });
  }

  const char delimiter_;
  const bool quote_all_;
  int begin_ = 0;
  int rows_ = 0;
  Buffer slots_;
  std::vector<size_t> text_sizes_;
  std::vector<char*> cursors_;
  std::vector<std::string_view> lines_;
};

std::string Header(const FileSpec& spec) {
  Batch names(Columns(spec.columns.size()));
  names.Reset(1);
  for (size_t i = 0; i < spec.columns.size(); ++i) {
    names.columns[i].AppendBytes(0, spec.columns[i].name);
  }
  return std::string(CsvFormatter(spec.options).Format(names, 0, 1)[0]);
}

}  // namespace

std::unique_ptr<Encoder> OpenCsvEncoder(const FileSpec& spec, Sink& sink) {
  return OpenTextEncoder(spec.options, sink, spec.options.header ? Header(spec) : "",
                         [&spec] { return std::make_unique<CsvFormatter>(spec.options); });
}

}  // namespace spile
