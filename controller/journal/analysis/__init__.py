"""Works out from a journal's events how the arm played and when the show was down."""
