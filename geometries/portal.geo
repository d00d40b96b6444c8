// A portal frame, in mm: 1200 wide and 600 high, on two feet, with a gabled opening.
Point(1) = {0, 0, 0};
Point(2) = {100, 0, 0};
Point(3) = {600, 350, 0};
Point(4) = {1100, 0, 0};
Point(5) = {1200, 0, 0};
Point(6) = {1200, 600, 0};
Point(7) = {0, 600, 0};
For i In {1:7}
  Line(i) = {i, i % 7 + 1};
EndFor
Curve Loop(1) = {1:7};
Plane Surface(1) = {1};

Physical Curve("left foot") = {1};
Physical Curve("right foot") = {4};
Physical Surface("body") = {1};
