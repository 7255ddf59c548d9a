// Prints chdb's answer to the query in the first argument, as a JSON object on each line.
const { query } = require("chdb");

process.stdout.write(query(process.argv[2], "JSONEachRow"));
