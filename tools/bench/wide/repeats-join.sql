SELECT count(*), sum(b.o_totalprice) FROM orders a JOIN orders b ON a.o_custkey = b.o_custkey
