// The L-bracket as a solid: 2 x 2 with legs 0.8 wide, and 0.6 thick.
SetFactory("OpenCASCADE");
L = 2;
W = 0.8;
T = 0.6;

Box(1) = {0, 0, 0, L, L, T};
Box(2) = {W, W, 0, L - W, L - W, T};
BooleanDifference(3) = { Volume{1}; Delete; }{ Volume{2}; Delete; };

e = 1e-3;
Physical Surface("clamp") = Surface In BoundingBox{-e, L - e, -e, W + e, L + e, T + e};
Physical Surface("tip") = Surface In BoundingBox{L - e, -e, -e, L + e, W + e, T + e};
Physical Volume("body") = {3};
