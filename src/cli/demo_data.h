#pragma once

#include <string_view>

// A small synthetic system in the shape of SAP's tables.
namespace spile::demo {

// The first line marks a folder as the demo's.
inline constexpr std::string_view kConfig = R"(# The spile demo. All of its data is synthetic.
connections:
  erp: {url: "sqlite:erp.db"}
  lake: {url: lake}

defaults:
  source: erp
  target: lake
  files: {format: parquet}

extractors:
  t001:
    table: T001
    description: Company codes
    delta: {type: full, truncate: true}
    files: {format: csv}
  kna1:
    table: KNA1
    description: Customers
    delta: {type: increasing, column: KUNNR}
    files: {format: csv, compression: gzip}
  vbak: {table: VBAK, description: Sales order headers, group: sales, delta: {type: trigger}}
  vbap: {table: VBAP, description: Sales order items, group: sales, delta: {type: trigger}}
)";

inline constexpr std::string_view kCreate = R"(
  begin;
  create table T001 (MANDT varchar(3), BUKRS varchar(4), BUTXT varchar(25), LAND1 varchar(3),
                     WAERS varchar(5), primary key (MANDT, BUKRS));
  create table KNA1 (MANDT varchar(3), KUNNR varchar(10), NAME1 varchar(35), ORT01 varchar(35),
                     LAND1 varchar(3), ERDAT varchar(8), primary key (MANDT, KUNNR));
  create table VBAK (MANDT varchar(3), VBELN varchar(10), ERDAT varchar(8), AEDAT varchar(8),
                     VKORG varchar(4), KUNNR varchar(10), NETWR decimal(15,2), WAERK varchar(5),
                     primary key (MANDT, VBELN));
  create table VBAP (MANDT varchar(3), VBELN varchar(10), POSNR varchar(6), MATNR varchar(18),
                     KWMENG decimal(15,3), NETWR decimal(15,2), primary key (MANDT, VBELN, POSNR));

  insert into T001 values ('100', '1000', 'Sample Germany', 'DE', 'EUR'),
                          ('100', '2000', 'Sample United States', 'US', 'USD'),
                          ('100', '3000', 'Sample Japan', 'JP', 'JPY');
  with recursive n(i) as (select 1 union all select i + 1 from n where i < 2000)
  insert into KNA1
  select '100', printf('%010d', i), 'Sample customer ' || i,
         case i % 3 when 0 then 'München' when 1 then 'Portland, OR' else '大阪' end,
         substr('DEUSJP', 1 + 2 * (i % 3), 2), strftime('%Y%m%d', 'now', -(400 + i) || ' days')
  from n;
  with recursive n(i) as (select 1 union all select i + 1 from n where i < 20000)
  insert into VBAK
  select '100', printf('%010d', i), strftime('%Y%m%d', 'now', (i / 60 - 340) || ' days'),
         '00000000', (1 + (1 + i * 7 % 2000) % 3) || '000', printf('%010d', 1 + i * 7 % 2000), 0,
         substr('EURUSDJPY', 1 + 3 * ((1 + i * 7 % 2000) % 3), 3)
  from n;
  with item(i) as (values (1), (2), (3))
  insert into VBAP
  select MANDT, VBELN, printf('%06d', 10 * i), printf('%018d', (VBELN * 31 + i) % 500),
         1 + VBELN * i % 40, (VBELN * 7919 * i % 500000) / 100.0
  from VBAK, item;
  update VBAK set NETWR = (select round(sum(NETWR), 2) from VBAP
                           where VBAP.MANDT = VBAK.MANDT and VBAP.VBELN = VBAK.VBELN);
  commit)";

inline constexpr std::string_view kChangeSummary =
    "a new customer and three sales orders: one new, one changed, one deleted";

inline constexpr std::string_view kChange = R"(
  begin;
  insert into KNA1
  select '100', printf('%010d', max(KUNNR) + 1), 'Sample customer ' || (max(KUNNR) + 1), 'München',
         'DE', strftime('%Y%m%d', 'now')
  from KNA1;
  insert into VBAK
  select '100', printf('%010d', max(VBELN) + 1), strftime('%Y%m%d', 'now'), '00000000', '1000',
         '0000000003', 99.5, 'EUR'
  from VBAK;
  insert into VBAP
  select '100', max(VBELN), '000010', printf('%018d', 42), 1, 99.5 from VBAK;
  update VBAK set KUNNR = '0000000006', AEDAT = strftime('%Y%m%d', 'now')
  where VBELN = (select printf('%010d', min(VBELN) + 1) from VBAK);
  delete from VBAP where VBELN = (select min(VBELN) from VBAK);
  delete from VBAK where VBELN = (select min(VBELN) from VBAK);
  commit)";

}  // namespace spile::demo
