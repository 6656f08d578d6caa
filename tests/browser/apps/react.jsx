// Rows that only react to a click, and more of them when the list's end comes into view.
import {useEffect, useRef, useState} from "react";
import {createRoot} from "react-dom/client";
import {BrowserRouter, Route, Routes, useNavigate, useParams} from "react-router";
import {get} from "./api.js";

function List() {
  const [list, setList] = useState({rows: [], page: 0, more: true});
  const end = useRef(), navigate = useNavigate();
  useEffect(() => {
    const observer = new IntersectionObserver(async ([seen]) => {
      if (!seen.isIntersecting || !list.more) return;
      observer.disconnect();
      const {rows, more} = await get(`list?page=${list.page + 1}`);
      setList({rows: [...list.rows, ...rows], page: list.page + 1, more});
    });
    observer.observe(end.current);
    return () => observer.disconnect();
  }, [list]);
  return <main>
    {list.rows.map(row => <div key={row.id} style={{height: 400}} onClick={() => navigate(`/story/${row.id}`)}>
      <h2>{row.title}</h2><time dateTime={row.at}>{row.at.slice(0, 10)}</time></div>)}
    <div ref={end}/>
  </main>;
}

function Story() {
  const {id} = useParams(), [story, setStory] = useState();
  useEffect(() => { get(`story/${id}`).then(setStory); }, [id]);
  return story && <article><title>{story.title}</title><h1>{story.title}</h1>
    <time dateTime={story.at}>{story.at.slice(0, 10)}</time>
    <div dangerouslySetInnerHTML={{__html: story.html}}/></article>;
}

createRoot(document.getElementById("app")).render(<BrowserRouter><Routes>
  <Route path="/" element={<List/>}/><Route path="/story/:id" element={<Story/>}/>
</Routes></BrowserRouter>);
