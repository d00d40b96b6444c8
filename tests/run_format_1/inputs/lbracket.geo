// The L-bracket of Kii et al. (2024): 2 x 2 with legs 0.8 wide, in 6,400 squares.
L = 2;
W = 0.8;
DefineConstant[ size = 0.02 ];

Point(1) = {0, 0, 0};
Point(2) = {W, 0, 0};
Point(3) = {L, 0, 0};
Point(4) = {L, W, 0};
Point(5) = {W, W, 0};
Point(6) = {W, L, 0};
Point(7) = {0, L, 0};
Point(8) = {0, W, 0};
For i In {1:8}
  Line(i) = {i, i % 8 + 1};
EndFor
Line(9) = {2, 5};
Line(10) = {5, 8};

// Three rectangles: the corner, the arm and the leg.
Curve Loop(1) = {1, 9, 10, 8};
Curve Loop(2) = {2, 3, 4, -9};
Curve Loop(3) = {-10, 5, 6, 7};
For i In {1:3}
  Plane Surface(i) = {i};
EndFor

Transfinite Curve{1, 3, 6, 8, 9, 10} = Round(W / size) + 1;
Transfinite Curve{2, 4, 5, 7} = Round((L - W) / size) + 1;
Transfinite Surface{1:3};
Recombine Surface{1:3};

Physical Curve("clamp") = {6};
Physical Curve("tip") = {3};
Physical Surface("body") = {1:3};
