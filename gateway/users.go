package gateway

import (
	"jmsgate/gateway/auth"
	"jmsgate/gateway/config"
)

// authenticator returns the check of a login, or nil if any is accepted.
func authenticator(cfg *config.Config) (func(login, password string) error, error) {
	if len(cfg.Users) == 0 {
		return nil, nil
	}
	users := make([]auth.User, len(cfg.Users))
	for i, user := range cfg.Users {
		users[i] = auth.User{Name: user.Name, Password: string(user.Password), Hash: string(user.PasswordHash)}
	}
	checker, err := auth.New(users)
	if err != nil {
		return nil, err
	}
	return checker.Authenticate, nil
}
