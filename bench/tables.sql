-- The benchmark's synthetic tables. One run makes the table whose name is set as a variable:
--   psql -v rows=1000000 -v narrow=on -f tables.sql
select setseed(0.42);

-- One of the choices. Rounding makes the first and the last half as likely as the others.
create function pg_temp.pick(variadic choices text[]) returns text language sql
return choices[1 + round(random() * (cardinality(choices) - 1))::int];

\if :{?narrow}
-- Shaped like TPC-H's lineitem: 16 columns of numbers, dates and short text.
create unlogged table narrow (
    orderkey bigint, partkey integer, suppkey integer, linenumber integer,
    quantity numeric(15, 2), extendedprice numeric(15, 2),
    discount numeric(15, 2), tax numeric(15, 2),
    returnflag varchar(1), linestatus varchar(1),
    shipdate date, commitdate date, receiptdate date,
    shipinstruct varchar(25), shipmode varchar(10), comment varchar(44));

insert into narrow
select n / 4, 200000 * random(), 10000 * random(), 1 + n % 4,
       round(1 + 49 * random()), 100000 * random(),
       random() / 10, random() / 12,
       pg_temp.pick('A', 'N', 'R'), pg_temp.pick('O', 'F'),
       first_day + (2500 * random())::int,
       first_day + (2500 * random())::int,
       first_day + (2500 * random())::int,
       pg_temp.pick('DELIVER IN PERSON', 'COLLECT COD', 'NONE', 'TAKE BACK RETURN'),
       pg_temp.pick('AIR', 'MAIL', 'RAIL', 'SHIP', 'TRUCK', 'FOB', 'REG AIR'),
       left(md5(n::text), 10 + (22 * random())::int)
from generate_series(0, 3 * :rows - 1) n, make_date(1992, 1, 1) first_day;
\endif

\if :{?wide}
-- Shaped like an SAP item table: 100 columns, zero-padded keys, most fields at their initial value.
with code(value) as (values ($$pg_temp.pick('0001', 'Z1', 'X', 'DE01', 'EUR')$$)),
fields(place, definition) as (
    select 100 + k, format('(%s)::varchar(10) as code%s',
        case when k % 3 = 0 then value
             else format($$case when random() < 0.03 then %s else '' end$$, value) end, k)
    from code, generate_series(1, 60) k
    union all
    select 200 + k, format('lpad((%s)::int::text, 10, ''0'')::varchar(10) as number%s',
        case when k % 3 = 0 then '90000 * random()' else '0' end, k)
    from generate_series(1, 12) k
    union all
    select 300 + k, format('(%s)::varchar(8) as day%s',
        case when k % 2 = 0 then $$to_char(make_date(2020, 1, 1) + n / 500, 'YYYYMMDD')$$
             else $$'00000000'$$ end, k)
    from generate_series(1, 8) k
    union all
    select 400 + k, format('(%s)::numeric(15, 2) as amount%s',
        case when k % 3 = 0 then '100000 * random()' else '0' end, k)
    from generate_series(1, 16) k)
select string_agg(definition, ', ' order by place) as fields from fields
\gset

create unlogged table wide as
select '100'::varchar(3) as mandt,
       to_char(n / 5, 'FM0000000000')::varchar(10) as vbeln,
       to_char(10 + 10 * (n % 5), 'FM000000')::varchar(6) as posnr,
       left(md5(n::text), 24)::varchar(40) as arktx,
       :fields
from generate_series(0, :rows - 1) n;
\endif

\if :{?mixed}
-- What the other two lack: NULLs, characters that COPY escapes and CSV quotes, non-ASCII text,
-- timestamps, booleans and doubles.
create unlogged table mixed (
    id bigint, account integer, priority smallint, active boolean,
    created timestamp, changed timestamptz, due date,
    amount numeric(15, 2), weight double precision,
    city varchar(40), contact text, note text);

insert into mixed
select n,
       case when random() > 0.1 then 500000 * random() end,
       9 * random(),
       case when random() > 0.05 then random() < 0.7 end,
       timestamp '2021-01-01' + n * interval '37 seconds',
       case when random() > 0.2
            then timestamptz '2023-01-01 00:00Z' + random() * interval '700 days' end,
       case when random() > 0.3 then date '2024-01-01' + (900 * random())::int end,
       case when random() > 0.1 then 60000 * random() - 10000 end,
       case when random() > 0.15 then 1000 * random() end,
       pg_temp.pick('Zürich', 'São Paulo', 'Kraków', '東京', 'Αθήνα', 'Leeds', null, 'İzmir',
                    'Washington, D.C.', 'Київ'),
       pg_temp.pick('Müller', 'O''Neill', 'Nguyễn', '佐藤', 'Smith', 'García')
           || ' ' || left(md5(n::text), 6),
       pg_temp.pick('', null, null, 'called back', 'shipped on time', 'Größe geändert ✓',
                    E'first line\nsecond line', E'part\tcount', 'saved in C:\orders\new',
                    'marked "urgent", twice', '確認済み 📦', E'signed\r\n')
           || case when random() < 0.6 then ' ' || left(md5((-n)::text), (24 * random())::int)
                   else '' end
from generate_series(0, 2 * :rows - 1) n;
\endif

\if :{?narrow_x10}
create unlogged table narrow_x10 as
select copy.* from generate_series(1, 10) n, lateral (select * from narrow where n > 0 offset 0) copy;
\endif

\if :{?tiny}
create unlogged table tiny as select * from narrow limit 10;
\endif
