SELECT count(*) FROM orders
WHERE EXISTS (SELECT * FROM lineitem WHERE l_partkey = o_custkey AND l_shipdate < o_orderdate - INTERVAL 2000 DAYS)
