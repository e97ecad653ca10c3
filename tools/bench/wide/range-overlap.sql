SELECT count(*) FROM customer a JOIN customer b
ON a.c_acctbal <= b.c_acctbal + b.c_nationkey * 0.04 AND b.c_acctbal <= a.c_acctbal + a.c_nationkey * 0.04
