package auth

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"golang.org/x/crypto/bcrypt"
)

var longest = strings.Repeat("x", maxHashedLength)

// newUsers also returns the costs at which bcrypt has run.
func newUsers(t *testing.T) (*Users, *[]int) {
	t.Helper()
	hash := func(password string, cost int) string {
		h, err := bcrypt.GenerateFromPassword([]byte(password), cost)
		if err != nil {
			t.Fatal(err)
		}
		return string(h)
	}
	u, err := New([]User{
		{Name: "plain", Password: "one"},
		{Name: "cheap", Hash: hash("two", 4)},
		{Name: "long", Hash: hash(longest, 4)},
		{Name: "dear", Hash: hash("three", 5)},
	})
	if err != nil {
		t.Fatal(err)
	}
	var costs []int
	u.matches = func(hash, password string) bool {
		cost, _ := costOf(hash)
		costs = append(costs, cost)
		return matchesHash(hash, password)
	}
	return u, &costs
}

func TestOnlyTheFirstLoginPaysForBcrypt(t *testing.T) {
	u, costs := newUsers(t)
	for range 2 {
		*costs = nil
		for login, password := range map[string]string{"plain": "one", "cheap": "two", "dear": "three", "long": longest} {
			if err := u.Authenticate(login, password); err != nil {
				t.Errorf("%s: %v", login, err)
			}
		}
	}
	if len(*costs) > 0 {
		t.Errorf("known passwords were hashed again, at costs %v", *costs)
	}
}

func TestEveryRefusalDoesTheSameWork(t *testing.T) {
	u, costs := newUsers(t)
	for _, attempt := range [][2]string{
		{"plain", ""}, {"plain", "one "}, {"plain", "three"}, {"Plain", "one"}, {"cheap", "three"}, {"cheap", ""},
		{"dear", "two"}, {"long", longest + "y"}, {"nobody", "three"}, {"nobody", ""},
	} {
		*costs = nil
		err := u.Authenticate(attempt[0], attempt[1])
		slices.Sort(*costs)
		if !errors.Is(err, ErrRefused) || !slices.Equal(*costs, []int{4, 5}) {
			t.Errorf("%q: got %v after bcrypt at costs %v", attempt, err, *costs)
		}
	}
	if err := u.Authenticate("", ""); !errors.Is(err, ErrRefused) {
		t.Errorf("no login: got %v", err)
	}
}

func TestUnusableUsersAreRefused(t *testing.T) {
	salted := strings.Repeat("a", 53)
	for _, user := range []User{
		{Name: "a"}, {Password: "p"}, {Name: "a", Hash: "p"}, {Name: "a", Hash: "$2a$31$" + salted},
		{Name: "a", Hash: "$2a$10$" + salted[1:]}, {Name: "a", Password: "p", Hash: "$2a$10$" + salted},
	} {
		if _, err := New([]User{user}); err == nil {
			t.Errorf("%+v was accepted", user)
		}
	}
}

func TestHashRefusesWhatCouldNotLogIn(t *testing.T) {
	for _, password := range []string{"", "two\nlines", longest + "y"} {
		if _, err := Hash(password); err == nil {
			t.Errorf("%q was hashed", password)
		}
	}
}
