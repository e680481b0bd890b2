package server

// Routes returns each route as "METHOD path", and whether OpenAPI has an operation for it.
func (s *Server) Routes() map[string]bool {
	described := map[string]bool{}
	for _, route := range s.routes {
		described[route.method+" "+route.path] = route.api.ID != ""
	}
	return described
}

// Follow is [Server.FollowTokens] with no clock: each call of look is one poll.
func (s *Server) Follow(path string) (look func()) { return s.follower(path).look }
