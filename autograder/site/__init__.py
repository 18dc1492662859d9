"""The public course site. It is made from the students' copies, and knows no more than they."""
