SELECT sum(m) FROM (
  SELECT median(CAST(c_acctbal AS DOUBLE)) OVER (ORDER BY c_custkey ROWS 200 PRECEDING) AS m FROM customer)
