// Serves chdb, which is today's ClickHouse as a library, in the manner of ClickHouse's HTTP interface.
// Arguments: the port and the data folder. A request for /lose-reply has the next insert done, but not answered.
const http = require("node:http");
const zlib = require("node:zlib");
const { buffer } = require("node:stream/consumers");
const { Session } = require("chdb");

const [port, folder] = process.argv.slice(2);
const session = new Session(folder);
let losesReply = false;

function execute(parameters, data) {
  session.query("SET insert_deduplication_token = ''");
  for (const [name, value] of parameters) {
    if (name !== "query" && name !== "wait_end_of_query") {
      session.query(`SET ${name} = '${value}'`);
    }
  }
  return session.query(`${parameters.get("query") ?? ""}\n${data}`, "TabSeparatedRaw");
}

http.createServer(async (request, response) => {
  const url = new URL(request.url, "http://localhost");
  if (url.pathname === "/lose-reply") {
    losesReply = true;
    response.end();
    return;
  }
  const body = await buffer(request);
  const isInsert = request.headers["content-encoding"] === "gzip";
  try {
    const result = execute(url.searchParams, isInsert ? zlib.gunzipSync(body) : body);
    if (isInsert && losesReply) {
      losesReply = false;
      response.destroy();
      return;
    }
    response.end(result);
  } catch (error) {
    response.writeHead(500).end(error.message);
  }
}).listen(Number(port), "127.0.0.1");
