package gateway

import (
	"jmsgate/gateway/auth"
	"jmsgate/gateway/config"
)

func usersOf(cfg *config.Config) (*auth.Users, error) {
	users := make([]auth.User, len(cfg.Users))
	for i, user := range cfg.Users {
		users[i] = auth.User{Name: user.Name, Password: string(user.Password), Hash: string(user.PasswordHash), Certificate: user.Certificate}
	}
	return auth.New(users)
}
