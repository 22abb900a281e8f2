export default {
  // `npm run dev` passes the socket on to Parlor. Once built, the page is served by Parlor itself.
  server: { proxy: { "/socket.io": { target: "http://localhost:8080", ws: true } } },
};
