package activemq

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"jmsgate/gateway/auth"
)

type user struct {
	Name    string   `yaml:"name"`
	Hash    string   `yaml:"password_hash"`
	Send    patterns `yaml:"send,omitempty,flow"`
	Receive patterns `yaml:"receive,omitempty,flow"`

	groups []string
}

func (im *importer) readUsers() error {
	for _, plugin := range im.broker.find("simpleAuthenticationPlugin") {
		if im.flag(plugin, "anonymousAccessAllowed", false) {
			im.note(plugin, "anonymous clients are refused once there are users")
		}
		for _, e := range plugin.find("authenticationUser") {
			if err := im.addUser(e, im.text(e, "username"), im.text(e, "password"), listed(im.text(e, "groups"))); err != nil {
				return err
			}
		}
		im.guarded = im.guarded || len(im.Users) == 0
	}
	for _, plugin := range im.broker.find("jaasAuthenticationPlugin", "jaasDualAuthenticationPlugin", "jaasCertificateAuthenticationPlugin") {
		if err := im.readJAAS(plugin); err != nil {
			return err
		}
		im.guarded = im.guarded || len(im.Users) == 0
	}
	return nil
}

func (im *importer) readJAAS(plugin *element) error {
	plugin.whole = true
	login, _ := os.ReadFile(filepath.Join(im.folder, "login.config")) // without it, the note below holds
	if plugin.name != "jaasAuthenticationPlugin" || !strings.Contains(string(login), "PropertiesLoginModule") {
		im.note(plugin, "JAAS logins, unless login.config is beside this file and takes them from users.properties")
		return nil
	}
	users := im.readBeside(plugin, "users.properties")
	if users == nil {
		return nil
	}
	groupsOf := map[string][]string{}
	if groups := im.readBeside(plugin, "groups.properties"); groups != nil {
		for _, group := range groups.Keys() {
			for _, name := range listed(groups.GetString(group, "")) {
				groupsOf[name] = append(groupsOf[name], group)
			}
		}
	}
	for _, name := range users.Keys() {
		if err := im.addUser(plugin, name, users.GetString(name, ""), groupsOf[name]); err != nil {
			return err
		}
	}
	return nil
}

// addUser keeps only a hash, so that the result holds no password.
func (im *importer) addUser(e *element, name, password string, groups []string) error {
	const longestHashed = 72
	switch {
	case slices.ContainsFunc(im.Users, func(u user) bool { return u.Name == name }):
	case name == "" || password == "" || strings.HasPrefix(password, "ENC(") || len(password) > longestHashed || strings.Contains(name, "${"):
		im.note(e, "the user %q, whose password is encrypted, unknown or too long; add one with `jmsgate passwd`", name)
	default:
		hash, err := auth.Hash(password)
		im.Users = append(im.Users, user{Name: name, Hash: hash, groups: groups})
		return err
	}
	return nil
}
