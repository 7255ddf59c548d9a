package schema

// Reads any format from TCP, UDP or a Unix socket.
#Sources: socket: {
	#Listener

	// A connection is read as a file is, and a datagram as one payload. With `unix`, `listen` is the socket's path.
	protocol: *"tcp" | "udp" | "unix"
	#Typing
	#Encoded
} @driver(push, package=source/socket, field=peer, replays=false)

#Fields: socket: {
	// The sender's address, or `local` on a Unix socket.
	peer!: string
}
